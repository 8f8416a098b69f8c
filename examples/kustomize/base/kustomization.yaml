apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
components: [../../../kustomize/component]
resources: [functions.yaml]
configMapGenerator:
  - {name: cart-code, files: [cart/index.mjs]}
  - {name: shop-settings, literals: [CURRENCY=EUR]}
secretGenerator:
  - {name: payments, literals: [token=replace-me]}
