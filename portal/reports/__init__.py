"""Reports: drafted from results, frozen as numbered versions, and shared."""
