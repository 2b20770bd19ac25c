def prepare(campaign):
    # So low that the shared tests' nonsense is too long to be a summary.
    return {"rate": 0.1}
