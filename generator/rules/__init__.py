def check(scope, model):
    return []
