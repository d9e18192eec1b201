"""Running the portal: its status page, backups and restoring."""
