apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: data
spec:
  schedule: "* * * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app: backup
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: app
              image: 127.0.0.1:5000/app:1
              command:
                - sh
                - -c
                - echo denied; exit 2
          restartPolicy: Never
      backoffLimit: 0
