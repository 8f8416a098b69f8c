apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lambdafunctions.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: LambdaFunction
    plural: lambdafunctions
    shortNames:
    - lfn
    singular: lambdafunction
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.shortDigest
      name: Code
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.region
      name: Region
      priority: 1
      type: string
    - jsonPath: .status.url
      name: URL
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS Lambda function, and everything that hangs from it.
        properties:
          spec:
            description: What the function should be. A setting that is left out has AWS's default.
            properties:
              acceleratorConfig:
                description: An accelerator, on Managed Instances. It cannot be removed.
                properties:
                  acceleratorMemorySize:
                    description: The least memory of each accelerator, in GB.
                    format: int32
                    minimum: 1.0
                    type: integer
                required:
                - acceleratorMemorySize
                type: object
              accountRef:
                description: "The AWSAccount whose credentials and grants apply. Default: the operator's own credentials."
                properties:
                  name:
                    description: The object's name.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - name
                type: object
              adoptFrom:
                description: >-
                  Takes the function from the owner that its lambda-operator.dev/owner tag names,
                  written exactly as in the tag.
                maxLength: 256
                minLength: 1
                type: string
              adoptionPolicy:
                description: >-
                  What to do about a function that exists and has no owner. Never (the default)
                  leaves it, IfMatching takes it once nothing of it would change, IfUnowned takes
                  and overwrites it.
                enum:
                - Never
                - IfMatching
                - IfUnowned
                type: string
              architectures:
                description: "The instruction set, as a list of one. Default: x86_64."
                items:
                  enum:
                  - x86_64
                  - arm64
                  type: string
                maxItems: 1
                minItems: 1
                type: array
              capacityProviderConfig:
                description: >-
                  Runs the function on Managed Instances. Its values can change; it cannot be
                  added or removed later.
                properties:
                  lambdaManagedInstancesCapacityProviderConfig:
                    description: The Lambda Managed Instances to run on.
                    properties:
                      capacityProviderArn:
                        description: The capacity provider.
                        maxLength: 2048
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be the ARN of a capacity provider, such as
                            arn:aws:lambda:eu-west-1:111122223333:capacity-provider:general
                          rule: >-
                            self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:capacity-provider:.+)$')
                      executionEnvironmentMemoryGibPerVcpu:
                        description: >-
                          GiB of memory for each vCPU. Left out, AWS chooses. It can be changed but not
                          removed.
                        format: double
                        maximum: 8.0
                        minimum: 2.0
                        type: number
                      perExecutionEnvironmentMaxConcurrency:
                        description: >-
                          Invocations that one execution environment serves at once. Left out, AWS
                          chooses by runtime. It can be changed but not removed.
                        format: int32
                        maximum: 1600.0
                        minimum: 1.0
                        type: integer
                    required:
                    - capacityProviderArn
                    type: object
                required:
                - lambdaManagedInstancesCapacityProviderConfig
                type: object
              code:
                description: The code, from exactly one source.
                properties:
                  configMap:
                    description: >-
                      A ConfigMap in this namespace whose keys are the files. One whose only key
                      holds a zip is deployed as it is.
                    properties:
                      name:
                        description: The object's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                    required:
                    - name
                    type: object
                  image:
                    description: A container image in ECR, in the function's region.
                    properties:
                      uri:
                        description: The image, by tag or by digest. A tag is looked up again at each check.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be an image in a private ECR repository, such as
                            111122223333.dkr.ecr.eu-west-1.amazonaws.com/orders:v1; Lambda runs images from nowhere else
                          rule: >-
                            self.matches(r'^([0-9]{12}[.]dkr[.-]ecr(-fips)?[.][a-z0-9-]+[.][a-z.]+/[a-z0-9._/-]+(:[A-Za-z0-9_][A-Za-z0-9._-]*)?(@sha256:[0-9a-f]{64})?)$')
                    required:
                    - uri
                    type: object
                  inline:
                    additionalProperties:
                      type: string
                    description: Text files by their path in the zip.
                    maxProperties: 500
                    minProperties: 1
                    type: object
                    x-kubernetes-validations:
                    - message: "each path must stay inside the zip: write it like lib/util.py, with no leading or trailing '/', no '.' or '..' and no backslash"
                      rule: >-
                        self.all(path, path.matches(r'^[^/\\[:cntrl:]]+(/[^/\\[:cntrl:]]+)*$') &&
                        !path.matches(r'(^|/)[.][.]?(/|$)'))
                  s3:
                    description: A zip in S3.
                    properties:
                      bucket:
                        description: The bucket's name.
                        maxLength: 63
                        type: string
                        x-kubernetes-validations:
                        - message: "must be a bucket's name alone, such as my-artifacts: no s3://, no ARN and no path"
                          rule: self.matches(r'^([0-9A-Za-z][0-9A-Za-z._-]+[0-9A-Za-z])$')
                      key:
                        description: The object's key.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      version:
                        description: "The object version to deploy. Default: whichever is current at each check."
                        maxLength: 1024
                        minLength: 1
                        type: string
                    required:
                    - bucket
                    - key
                    type: object
                  s3ObjectStorageMode:
                    description: >-
                      COPY (the default) has Lambda keep its own copy of the object. REFERENCE has it
                      read the object from your bucket, which must be versioned.
                    enum:
                    - COPY
                    - REFERENCE
                    type: string
                  sha256:
                    description: >-
                      The SHA-256 that the artifact must have; one that differs is not deployed.
                      Written as hex, `sha256:` and hex, base64, or base64 of the hex text.
                    maxLength: 96
                    type: string
                    x-kubernetes-validations:
                    - message: "must be a SHA-256 digest: 64 hex digits as sha256sum prints them (with or without 'sha256:'), or base64 as in CodeSha256"
                      rule: >-
                        self.matches(r'^((sha256:)?[0-9a-fA-F]{64}|[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=|([MNOQRYZ][DEGTUWjkmz02][A-Za-z0-9]{2}){21}[MNOQRYZ][AQgw]==)$')
                  sourceKmsKeyArn:
                    description: The KMS key that encrypts the zip at rest. It can be changed but not removed.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                type: object
                x-kubernetes-validations:
                - message: "write exactly one of: s3, image, inline, configMap"
                  rule: "(has(self.s3) ? 1 : 0) + (has(self.image) ? 1 : 0) + (has(self.inline) ? 1 : 0) + (has(self.configMap) ? 1 : 0) == 1"
                - message: "s3ObjectStorageMode applies to code.s3 only: remove it"
                  rule: "!has(self.s3ObjectStorageMode) || has(self.s3)"
                - message: "sourceKmsKeyArn encrypts a zip, not an image: remove it"
                  rule: "!has(self.sourceKmsKeyArn) || !has(self.image)"
              codeSigningConfigArn:
                description: The code signing configuration that new code must satisfy.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a code signing configuration, such as
                    arn:aws:lambda:eu-west-1:111122223333:code-signing-config:csc-0123456789abcdef0
                  rule: >-
                    self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:code-signing-config:csc-[a-z0-9]+)$')
              deadLetterConfig:
                description: Where asynchronous events go after their last failure.
                properties:
                  targetArn:
                    description: The SQS queue or SNS topic.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of an SQS queue or an SNS topic, such as
                        arn:aws:sqs:eu-west-1:111122223333:dead-letters
                      rule: self.matches(r'^(arn:aws[a-z-]*:(sqs|sns):[a-z0-9-]+:[0-9]{12}:.+)$')
                required:
                - targetArn
                type: object
              deletionPolicy:
                description: "Whether deleting this object deletes the function. Default: the operator's --default-deletion-policy."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of the function.
                maxLength: 256
                type: string
              durableConfig:
                description: >-
                  Makes this a durable function. Its values can change; it cannot be added or
                  removed later.
                properties:
                  executionTimeout:
                    description: The seconds that a whole durable execution may take.
                    format: int32
                    maximum: 31622400.0
                    minimum: 1.0
                    type: integer
                  kmsKeyArn:
                    description: The KMS key that encrypts payloads. It can be changed but not removed.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  retentionPeriodInDays:
                    description: "The days to keep an execution's history. Default: 14."
                    format: int32
                    maximum: 90.0
                    minimum: 1.0
                    type: integer
                required:
                - executionTimeout
                type: object
              env:
                description: Environment variables. These win over envFrom.
                items:
                  properties:
                    name:
                      description: The variable's name.
                      maxLength: 256
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be a letter followed by at least one more letter, digit or '_', such as
                          LOG_LEVEL
                        rule: self.matches(r'^([a-zA-Z][a-zA-Z0-9_]+)$')
                      - message: "Lambda reserves this name and sets the variable itself: remove it or choose another name"
                        rule: "!(self in ['_HANDLER', '_X_AMZN_TRACE_ID', 'LAMBDA_TASK_ROOT', 'LAMBDA_RUNTIME_DIR', 'AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_EXECUTION_ENV', 'AWS_ACCESS_KEY', 'AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_LAMBDA_FUNCTION_NAME', 'AWS_LAMBDA_FUNCTION_MEMORY_SIZE', 'AWS_LAMBDA_FUNCTION_VERSION', 'AWS_LAMBDA_INITIALIZATION_TYPE', 'AWS_LAMBDA_LOG_GROUP_NAME', 'AWS_LAMBDA_LOG_STREAM_NAME', 'AWS_LAMBDA_RUNTIME_API'])"
                    value:
                      description: "The value. Default: the empty string."
                      type: string
                    valueFrom:
                      description: Where to read the value.
                      properties:
                        configMapKeyRef:
                          description: A key of a ConfigMap in this namespace.
                          properties:
                            key:
                              description: The key that holds the value.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The object's name.
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                                rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                            optional:
                              description: Leave the variable out, and do not wait, when the object or the key is missing.
                              type: boolean
                          required:
                          - key
                          - name
                          type: object
                        secretKeyRef:
                          description: A key of a Secret in this namespace.
                          properties:
                            key:
                              description: The key that holds the value.
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              description: The object's name.
                              maxLength: 253
                              type: string
                              x-kubernetes-validations:
                              - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                                rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                            optional:
                              description: Leave the variable out, and do not wait, when the object or the key is missing.
                              type: boolean
                          required:
                          - key
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: "write exactly one of: secretKeyRef, configMapKeyRef"
                        rule: "(has(self.secretKeyRef) ? 1 : 0) + (has(self.configMapKeyRef) ? 1 : 0) == 1"
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: write value or valueFrom, not both
                    rule: "!(has(self.value) && has(self.valueFrom))"
                maxItems: 512
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              envFrom:
                description: Secrets and ConfigMaps whose keys all become variables. A later source wins.
                items:
                  properties:
                    configMapRef:
                      description: A ConfigMap in this namespace.
                      properties:
                        name:
                          description: The object's name.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                        optional:
                          description: Do not wait when the object is missing.
                          type: boolean
                      required:
                      - name
                      type: object
                    prefix:
                      description: Text to put before each key.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: "must be the start of a variable's name: a letter, then letters, digits or '_'"
                        rule: self.matches(r'^(([a-zA-Z][a-zA-Z0-9_]*)?)$')
                    secretRef:
                      description: A Secret in this namespace.
                      properties:
                        name:
                          description: The object's name.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                        optional:
                          description: Do not wait when the object is missing.
                          type: boolean
                      required:
                      - name
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: "write exactly one of: secretRef, configMapRef"
                    rule: "(has(self.secretRef) ? 1 : 0) + (has(self.configMapRef) ? 1 : 0) == 1"
                maxItems: 64
                type: array
              ephemeralStorage:
                description: "The function's /tmp. Default: 512 MB."
                properties:
                  size:
                    description: The size of /tmp in MB.
                    format: int32
                    maximum: 32768.0
                    minimum: 512.0
                    type: integer
                required:
                - size
                type: object
              fileSystemConfigs:
                description: The file system to mount, as a list of at most one.
                items:
                  properties:
                    arn:
                      description: An EFS or S3 Files access point.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of an EFS or S3 Files access point, such as
                          arn:aws:elasticfilesystem:eu-west-1:111122223333:access-point/fsap-0123456789abcdef0
                        rule: >-
                          self.matches(r'^(arn:aws[a-z-]*:(elasticfilesystem|s3files):[a-z0-9-]+:[0-9]{12}:.*access-point/.+)$')
                    localMountPath:
                      description: Where the function sees the file system.
                      maxLength: 160
                      type: string
                      x-kubernetes-validations:
                      - message: must be a folder right under /mnt, such as /mnt/data
                        rule: self.matches(r'^(/mnt/[a-zA-Z0-9_.-]+)$')
                    s3FilesConfig:
                      description: How an S3 Files access point is read.
                      properties:
                        directS3Read:
                          description: "Whether reads go straight to the bucket. Default: AUTO."
                          enum:
                          - AUTO
                          - ENABLED
                          - DISABLED
                          type: string
                      type: object
                  required:
                  - arn
                  - localMountPath
                  type: object
                  x-kubernetes-validations:
                  - message: "s3FilesConfig applies to an S3 Files access point only: remove it"
                    rule: "!has(self.s3FilesConfig) || self.arn.contains(':s3files:')"
                maxItems: 1
                type: array
              functionName:
                description: "The function's name in AWS. Default: metadata.name. It cannot change once the function exists."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, '-' and '_' (not an ARN)
                  rule: self.matches(r'^([A-Za-z0-9_-]+)$')
              handler:
                description: The entry point in a zip, such as app.handler.
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: must be an entry point with no spaces, such as app.handler
                  rule: self.matches(r'^([^[:space:]]+)$')
              ignoreChanges:
                description: >-
                  Fields that are set at creation and then left to someone else, such as code,
                  memorySize, env[FLAG] or tags[team].
                items:
                  maxLength: 300
                  type: string
                  x-kubernetes-validations:
                  - message: >-
                      must be a top-level field of spec, such as code or memorySize, or one entry,
                      such as env[FLAG] or tags[team]
                    rule: >-
                      self.matches(r'^(code|architectures|role|runtime|handler|description|timeout|memorySize|ephemeralStorage|env|kmsKeyArn|vpcConfig|deadLetterConfig|tracingConfig|layers|fileSystemConfigs|imageConfig|snapStart|loggingConfig|tenancyConfig|durableConfig|capacityProviderConfig|acceleratorConfig|runtimeConfig|tags|reservedConcurrentExecutions|codeSigningConfigArn|(env|tags)\[[^]]+\])$')
                maxItems: 200
                type: array
              imageConfig:
                description: Overrides of an image's own settings.
                properties:
                  command:
                    description: Replaces the image's CMD.
                    items:
                      type: string
                    maxItems: 1500
                    type: array
                  entryPoint:
                    description: Replaces the image's ENTRYPOINT.
                    items:
                      type: string
                    maxItems: 1500
                    type: array
                  workingDirectory:
                    description: Replaces the image's WORKDIR.
                    maxLength: 1000
                    type: string
                type: object
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: must be a duration above zero, such as 30s, 5m or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              kmsKeyArn:
                description: >-
                  The KMS key that encrypts the variables. Lambda may not keep it while there are
                  none.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a KMS key (not of an alias), such as
                    arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                  rule: self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
              layers:
                description: Layers, in the order in which they are unpacked.
                items:
                  properties:
                    arn:
                      description: A layer version.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: >-
                          must be the ARN of a layer version, with its number, such as
                          arn:aws:lambda:eu-west-1:111122223333:layer:certs:4
                        rule: >-
                          self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:layer:[a-zA-Z0-9_-]+:[0-9]+)$')
                  required:
                  - arn
                  type: object
                maxItems: 5
                type: array
              loggingConfig:
                description: >-
                  The format, levels and group of the logs. Left out on a durable function or on
                  Managed Instances, AWS's choice.
                properties:
                  applicationLogLevel:
                    description: "The least level of the function's own logs to keep. Default: INFO."
                    enum:
                    - TRACE
                    - DEBUG
                    - INFO
                    - WARN
                    - ERROR
                    - FATAL
                    type: string
                  logFormat:
                    description: "Default: Text."
                    enum:
                    - JSON
                    - Text
                    type: string
                  logGroup:
                    description: "Default: /aws/lambda/ and the function's name."
                    maxLength: 512
                    type: string
                    x-kubernetes-validations:
                    - message: must be a log group's name (not its ARN), such as /shop/orders
                      rule: self.matches(r'^([A-Za-z0-9._/#-]+)$')
                  systemLogLevel:
                    description: "The least level of Lambda's logs to keep. Default: INFO."
                    enum:
                    - DEBUG
                    - INFO
                    - WARN
                    type: string
                type: object
                x-kubernetes-validations:
                - message: "log levels need JSON logs: add logFormat: JSON, or remove the levels"
                  rule: >-
                    (has(self.logFormat) && self.logFormat == 'JSON') ||
                    !(has(self.applicationLogLevel) || has(self.systemLogLevel))
              managementPolicy:
                description: Manage (the default), or Observe to report differences and write nothing.
                enum:
                - Manage
                - Observe
                type: string
              memorySize:
                description: "Memory in MB. Default: 128; on Managed Instances, AWS's choice."
                format: int32
                maximum: 32768.0
                minimum: 128.0
                type: integer
              region:
                description: "The function's region. Default: the account's, or the operator's. It cannot change once the function exists."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              reservedConcurrentExecutions:
                description: Concurrency set aside for the function, and its cap. 0 stops all invocations.
                format: int32
                minimum: 0.0
                type: integer
              role:
                description: The execution role.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                  rule: self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
              runtime:
                description: The runtime of a zip, such as python3.13 or provided.al2023.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a runtime's identifier in lower case, such as python3.13 or nodejs22.x
                  rule: self.matches(r'^([a-z][a-z0-9._-]*)$')
              runtimeConfig:
                description: A customer-managed runtime. It cannot be removed.
                properties:
                  runtimeAlias:
                    description: The runtime's alias to follow.
                    maxLength: 128
                    minLength: 1
                    type: string
                  runtimeArn:
                    description: The customer-managed runtime.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a customer-managed runtime, such as
                        arn:aws:lambda:eu-west-1:111122223333:runtime/my-runtime
                      rule: self.matches(r'^(arn:aws[a-z-]*:lambda:[a-z0-9-]+:[0-9]{12}:runtime/.+)$')
                required:
                - runtimeAlias
                - runtimeArn
                type: object
              snapStart:
                description: "SnapStart. Default: None."
                properties:
                  applyOn:
                    description: PublishedVersions takes a snapshot of each version as it is published.
                    enum:
                    - PublishedVersions
                    - None
                    type: string
                required:
                - applyOn
                type: object
              suspend:
                description: Makes no AWS call for this object while true. Deleting the function waits, too.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                  x-kubernetes-validations:
                  - message: "must be made of letters, digits, spaces or _ . : / = + - @"
                    rule: self.matches(r'^([\pL\pZ\pN_.:/=+@-]*)$')
                description: Tags. Those that this object never declared are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-validations:
                - message: "each tag key must be 1 to 128 letters, digits, spaces or _ . : / = + - @"
                  rule: self.all(key, size(key) <= 128 && key.matches(r'^[\pL\pZ\pN_.:/=+@-]+$'))
                - message: "keys that start with aws: or lambda-operator.dev/ are reserved: choose another"
                  rule: self.all(key, !key.matches('^((?i)aws:|lambda-operator[.]dev/)'))
              tenancyConfig:
                description: Tenant isolation. It is fixed when the function is created.
                properties:
                  tenantIsolationMode:
                    description: PER_TENANT gives each tenant its own execution environments.
                    enum:
                    - PER_TENANT
                    type: string
                required:
                - tenantIsolationMode
                type: object
              timeout:
                description: "The seconds that an invocation may take. Default: 3."
                format: int32
                maximum: 5400.0
                minimum: 1.0
                type: integer
              tracingConfig:
                description: "X-Ray tracing. Default: PassThrough."
                properties:
                  mode:
                    description: Active samples requests with X-Ray; PassThrough follows the caller.
                    enum:
                    - Active
                    - PassThrough
                    type: string
                required:
                - mode
                type: object
              vpcConfig:
                description: The VPC to run in.
                properties:
                  ipv6AllowedForDualStack:
                    description: "Allow outbound IPv6 on dual-stack subnets. Default: false."
                    type: boolean
                  securityGroupIds:
                    description: The security groups. Their order does not matter.
                    items:
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a security group id, such as sg-0123456789abcdef0
                        rule: self.matches(r'^(sg-[0-9a-zA-Z]+)$')
                    maxItems: 5
                    type: array
                  subnetIds:
                    description: The subnets to run in. Their order does not matter.
                    items:
                      maxLength: 64
                      type: string
                      x-kubernetes-validations:
                      - message: must be a subnet id, such as subnet-0123456789abcdef0
                        rule: self.matches(r'^(subnet-[0-9a-z]+)$')
                    maxItems: 16
                    type: array
                type: object
                x-kubernetes-validations:
                - message: write both subnetIds and securityGroupIds, or leave vpcConfig out
                  rule: >-
                    (has(self.subnetIds) && size(self.subnetIds) > 0) ==
                    (has(self.securityGroupIds) && size(self.securityGroupIds) > 0)
            required:
            - role
            type: object
            x-kubernetes-validations:
            - message: "write code, with one of s3, image, inline or configMap; for an existing function whose code is deployed elsewhere, write ignoreChanges: [code]"
              rule: has(self.code) || (has(self.ignoreChanges) && 'code' in self.ignoreChanges)
            - message: "a zip needs runtime and handler, such as runtime: python3.13 and handler: app.handler"
              rule: "!has(self.code) || has(self.code.image) || (has(self.handler) && (has(self.runtime) || has(self.runtimeConfig)))"
            - message: "remove runtime, which an image does not take: the image brings its own"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.runtime)"
            - message: "remove runtimeConfig, which an image does not take: the image brings its own runtime"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.runtimeConfig)"
            - message: "remove handler, which an image does not take: write imageConfig.command"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.handler)"
            - message: "remove codeSigningConfigArn, which an image does not take: Lambda verifies zips only"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.codeSigningConfigArn)"
            - message: "an image takes no layers: remove them and build their files into the image"
              rule: "!has(self.code) || !has(self.code.image) || !has(self.layers) || size(self.layers) == 0"
            - message: "imageConfig applies to code.image only: remove it"
              rule: "!has(self.imageConfig) || !has(self.code) || has(self.code.image)"
            - message: "an accelerator needs Managed Instances: add capacityProviderConfig"
              rule: "!has(self.acceleratorConfig) || has(self.capacityProviderConfig)"
            - message: timeout must be at most 1800 seconds, or 5400 with capacityProviderConfig
              rule: "!has(self.timeout) || self.timeout <= 1800 || has(self.capacityProviderConfig)"
            - message: ephemeralStorage.size must be at most 10240 MB, or 32768 with acceleratorConfig
              rule: "!has(self.ephemeralStorage) || self.ephemeralStorage.size <= 10240 || has(self.acceleratorConfig)"
          status:
            description: What AWS last confirmed.
            properties:
              codeSha256:
                description: The digest of the code that is known to run, as AWS spells it.
                type: string
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a fault.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed. If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              functionArn:
                description: The function's ARN.
                type: string
              inventory:
                description: The operator's notes of intent. They are never evidence of success.
                properties:
                  claims:
                    description: What this object manages besides code and configuration, and so may remove.
                    items:
                      properties:
                        path:
                          description: What is claimed, spelled as in ignoreChanges.
                          type: string
                      type: object
                    type: array
                  creatingSince:
                    description: When the function was asked for, until AWS shows it.
                    format: date-time
                    type: string
                  hashed:
                    description: The S3 object that was last downloaded and hashed.
                    properties:
                      object:
                        description: The object, with its version and ETag.
                        type: string
                      sha256:
                        description: Its SHA-256, in base64.
                        type: string
                    type: object
                  location:
                    description: Where the function lives.
                    properties:
                      accountId:
                        description: The AWS account.
                        type: string
                      name:
                        description: The name in AWS.
                        maxLength: 256
                        type: string
                      region:
                        description: The region.
                        maxLength: 64
                        type: string
                    type: object
                  unconfirmed:
                    description: >-
                      Fields that a failed update carried. AWS may show values for them that do not
                      run.
                    items:
                      type: string
                    type: array
                  update:
                    description: The update whose outcome has not been seen.
                    properties:
                      afterRevision:
                        description: >-
                          The function's RevisionId before the update. While AWS shows it, the update has
                          not arrived.
                        type: string
                      fields:
                        description: The fields that the update carries.
                        items:
                          type: string
                        type: array
                    type: object
                type: object
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: The fields that still differ from AWS, spelled as in ignoreChanges.
                items:
                  type: string
                type: array
              region:
                description: The function's region.
                type: string
              shortDigest:
                description: The first 12 hex digits of that digest.
                type: string
              source:
                description: Where that code came from. Absent when it did not come from this spec.
                properties:
                  etag:
                    description: The S3 object's ETag.
                    type: string
                  expired:
                    description: The artifact is no longer there. The function still runs it.
                    type: boolean
                  imageDigest:
                    description: The digest that the image URI resolved to, which may be that of an index.
                    type: string
                  uri:
                    description: "The place that the spec named: an S3 or image URI, `inline`, or `configMap/` and a name."
                    type: string
                  version:
                    description: The S3 object version.
                    type: string
                type: object
              state:
                description: The function's State in Lambda.
                type: string
              url:
                description: The function's URL.
                type: string
              version:
                description: The version that holds the confirmed code and configuration.
                type: string
            type: object
            default:
              observedGeneration: -1
          metadata:
            type: object
            properties:
              name:
                type: string
                maxLength: 253
        required:
        - spec
        title: LambdaFunction
        type: object
        x-kubernetes-validations:
        - rule: >-
            has(self.spec.functionName) || (size(self.metadata.name) <= 64 &&
            !self.metadata.name.contains('.'))
          message: "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: write spec.functionName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.functionArn)) || (has(self.spec.functionName) ? self.spec.functionName : self.metadata.name) == (has(oldSelf.spec.functionName) ? oldSelf.spec.functionName : oldSelf.metadata.name) || (has(self.spec.functionName) ? self.spec.functionName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "functionName cannot change, as Lambda cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.functionArn)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as Lambda cannot move things: create a second object in the new region, then delete this one"
        - rule: >-
            (!has(self.spec.code) || !has(oldSelf.spec.code) || has(self.spec.code.image)
            == has(oldSelf.spec.code.image)) || !(has(oldSelf.status) &&
            has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status ==
            'True')) || (has(self.spec.ignoreChanges) && 'code' in self.spec.ignoreChanges)
            || (has(oldSelf.spec.ignoreChanges) && 'code' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot turn a zip function into an image function, or the reverse: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.tenancyConfig) == has(oldSelf.spec.tenancyConfig)) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) &&
            'tenancyConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges)
            && 'tenancyConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove tenancyConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.durableConfig) == has(oldSelf.spec.durableConfig)) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) &&
            'durableConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges)
            && 'durableConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove durableConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) ==
            has(oldSelf.spec.capacityProviderConfig)) || !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
            (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in
            oldSelf.spec.ignoreChanges)
          message: "Lambda cannot add or remove capacityProviderConfig on a function that exists: create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.code) && has(self.spec.code.sourceKmsKeyArn) ||
            !(has(oldSelf.spec.code) && has(oldSelf.spec.code.sourceKmsKeyArn))) || !(has(oldSelf.status) &&
            has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type ==
            'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) && 'code' in
            self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges) && 'code' in
            oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear code.sourceKmsKeyArn: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.durableConfig) && has(self.spec.durableConfig.kmsKeyArn) ||
            !(has(oldSelf.spec.durableConfig) && has(oldSelf.spec.durableConfig.kmsKeyArn))) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
            (has(self.spec.ignoreChanges) && 'durableConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'durableConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear durableConfig.kmsKeyArn: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.acceleratorConfig) || !(has(oldSelf.spec.acceleratorConfig))) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
            (has(self.spec.ignoreChanges) && 'acceleratorConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'acceleratorConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear acceleratorConfig: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.runtimeConfig) || !(has(oldSelf.spec.runtimeConfig))) ||
            !(has(oldSelf.status) && has(oldSelf.status.conditions) &&
            oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges)
            && 'runtimeConfig' in self.spec.ignoreChanges) ||
            (has(oldSelf.spec.ignoreChanges) && 'runtimeConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear runtimeConfig: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency) || !(has(oldSelf.spec.capacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency))) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.perExecutionEnvironmentMaxConcurrency: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
        - rule: >-
            (has(self.spec.capacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) &&
            has(self.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu) || !(has(oldSelf.spec.capacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig) && has(oldSelf.spec.capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu))) || !(has(oldSelf.status) && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')) || (has(self.spec.ignoreChanges) && 'capacityProviderConfig' in self.spec.ignoreChanges) || (has(oldSelf.spec.ignoreChanges) && 'capacityProviderConfig' in oldSelf.spec.ignoreChanges)
          message: "Lambda documents no way to clear capacityProviderConfig.lambdaManagedInstancesCapacityProviderConfig.executionEnvironmentMemoryGibPerVcpu: keep it, or create a LambdaFunction with another functionName, move callers to it, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}
