"""What the studies of the two dredger papers share: choose channels, train, compare, report."""
