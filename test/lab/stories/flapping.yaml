apiVersion: apps/v1
kind: Deployment
metadata:
  name: flap
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: flap
  template:
    metadata:
      labels:
        app: flap
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:1
          command:
            - sh
            - -c
            - while :; do touch /ok; sleep 8; rm /ok; sleep 14; done
          readinessProbe:
            exec:
              command:
                - cat
                - /ok
            periodSeconds: 2
            failureThreshold: 1
