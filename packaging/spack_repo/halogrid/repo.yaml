repo:
  namespace: halogrid
  api: v2.0
