# Teaches kustomize the kinds of lambda-operator: see docs/kustomize.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations: [names.yaml]
# In this order.
components: [built-in-lists, lists]
