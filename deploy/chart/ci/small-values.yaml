# One replica of each component, reached by `kubectl port-forward`.
signUp: open
defaults:
  replicas: 1
  disruptionBudget: false
networkPolicy:
  enabled: false
