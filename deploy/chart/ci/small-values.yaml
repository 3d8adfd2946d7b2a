# One replica of each part, reached by `kubectl port-forward`.
signUp: open
defaults:
  replicas: 1
  disruptionBudget: false
networkPolicy:
  enabled: false
