"""What the operator must compute. A launch file names it with `reference: reference.py`."""


def reference(x, low=0.0, high=6.0):
    return x.clip(low, high)
