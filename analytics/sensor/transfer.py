def inherit(*a): return {}
