apiVersion: apps/v1
kind: Deployment
metadata:
  name: spool
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: spool
  template:
    metadata:
      labels:
        app: spool
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: app
          image: 127.0.0.1:5000/app:1
          command:
            - sh
            - -c
            - dd if=/dev/zero of=/s/f bs=1M count=8; sleep 100000
          volumeMounts:
            - name: s
              mountPath: /s
      volumes:
        - name: s
          emptyDir:
            sizeLimit: 1Mi
