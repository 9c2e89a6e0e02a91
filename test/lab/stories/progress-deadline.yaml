apiVersion: apps/v1
kind: Deployment
metadata:
  name: pd
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: pd
  template:
    metadata:
      labels:
        app: pd
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:8
  progressDeadlineSeconds: 10
