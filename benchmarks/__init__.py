"""mini_ecs beside its peers, in one run: python -m benchmarks"""
