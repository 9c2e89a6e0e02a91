apiVersion: apps/v1
kind: Deployment
metadata:
  name: paused
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: paused
  template:
    metadata:
      labels:
        app: paused
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:1
