# kustomize drops its own schema for another, and a patch of one container would then replace all.
# It keeps both only if it has first met a kind that it has no schema for. This transformer is such
# a kind, and changes nothing.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
transformers:
  - "{apiVersion: builtin, kind: AnnotationsTransformer, metadata: {name: nothing}}"
