apiVersion: v1
kind: Pod
metadata:
  name: tmp-debug
  namespace: staging
spec:
  containers:
    - name: a
      image: 127.0.0.1:5000/app:typo
