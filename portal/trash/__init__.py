"""What has been deleted: it can be restored for 30 days, and is then really removed."""
