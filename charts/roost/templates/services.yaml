{{- range $component := list "operator" "gateway" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "roost.metadata" (list $ $component) | nindent 2 }}
spec:
  selector:
    {{- include "roost.selector" (list $ $component) | nindent 4 }}
  ports:
    - { name: http, port: 8080, targetPort: http }
{{- end }}
