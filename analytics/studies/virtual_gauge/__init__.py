"""The parts of the sensor study."""
