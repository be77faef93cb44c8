"""The data that links carry, and the store for what is too large for one."""
