{{- $gateway := list $ "gateway" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "roost.metadata" $gateway | nindent 2 }}
spec:
  replicas: {{ .Values.gateway.replicas }}
  selector:
    matchLabels:
      {{- include "roost.selector" $gateway | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "roost.labels" $gateway | nindent 8 }}
    spec:
      {{- include "roost.pod" $gateway | nindent 6 }}
      # Model streams in flight get this long to finish.
      terminationGracePeriodSeconds: 60
      containers:
        - {{- include "roost.container" $gateway | nindent 10 }}
          env:
            {{- include "roost.env" . | nindent 12 }}
            - { name: ROOST_OPERATOR_URL, value: "http://{{ include "roost.fullname" . }}-operator:8080" }
