apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  namespace: data
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: report
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: app
              image: 127.0.0.1:5000/app:1
          restartPolicy: Never
