# For people. Bind the viewer or the driver in a Fleet's namespace, and the Role below in this one.
{{- range $who := list "viewer" "driver" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "roost.globalName" $ }}:{{ $who }}
  labels:
    {{- include "roost.labels" (list $ $who) | nindent 4 }}
rules:
  - { apiGroups: [roost.dev], resources: [fleets, forks, tasks, presets], verbs: [get, list, watch] }
  - { apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [roost-viewer], verbs: [create] }
  {{- if eq $who "driver" }}
  - { apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [roost-driver], verbs: [create] }
  - apiGroups: [roost.dev]
    resources: [fleets, fleets/scale, forks, tasks, presets]
    verbs: [get, create, update, patch, delete, deletecollection]
  {{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "roost.metadata" (list $ "connect") | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods/portforward]
    resourceNames: [{{ include "roost.fullname" . }}-operator-0]
    verbs: [get, create]
