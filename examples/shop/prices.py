def shipping(cents: int) -> int:
    """Orders of $50 or more ship free.

    >>> shipping(1200)
    499
    """
    if cents >= 5000:
        return 0
    return 499


def after_coupon(cents: int, coupon: int) -> int:
    """A coupon never makes a price negative."""
    if coupon > cents:
        return 0
    return cents - coupon
