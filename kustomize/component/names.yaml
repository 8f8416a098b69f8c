# Generated from the CRDs by `UPDATE=1 scripts/test generated`.
nameReference:
  - kind: AWSAccount
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/accountRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/accountRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/accountRef/name}
  - kind: AccessPoint
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Bucket
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/sourceRef/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/sourceRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: CodeSigningConfig
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/configMap/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/env/valueFrom/configMapKeyRef/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/envFrom/configMapRef/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/configMap/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: EventBus
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: ExternalArtifact
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/sourceRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/sourceRef/name}
  - kind: GitRepository
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/sourceRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/sourceRef/name}
  - kind: HTTPAPI
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/aliases/httpRoutes/api/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/httpRoutes/api/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Key
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: LambdaFunction
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: LambdaLayer
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/layers/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: LogGroup
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: MetricAlarm
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: OCIRepository
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/sourceRef/name}
      - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/sourceRef/name}
  - kind: Queue
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Repository
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Role
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Rule
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Secret
    version: v1
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/env/valueFrom/secretKeyRef/name}
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/envFrom/secretRef/name}
  - kind: SecurityGroup
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Stream
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Subnet
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Table
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
  - kind: Topic
    fieldSpecs:
      - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/references/objectRef/name}
      - {group: lambda-operator.dev, kind: HTTPAPI, path: spec/references/objectRef/name}
images:
  - {group: lambda-operator.dev, kind: LambdaFunction, path: spec/code/image/uri}
  - {group: lambda-operator.dev, kind: LambdaLayer, path: spec/code/image/uri}
