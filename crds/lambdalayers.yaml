apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: lambdalayers.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: LambdaLayer
    plural: lambdalayers
    singular: lambdalayer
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
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS Lambda layer, which gets a new version whenever its content changes.
        properties:
          spec:
            description: What the layer's current version should be.
            properties:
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
              code:
                description: The content, from exactly one source other than image.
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
                            self.contains('$(') ||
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
                          rule: >-
                            self.contains('$(') ||
                            self.matches(r'^([0-9A-Za-z][0-9A-Za-z._-]+[0-9A-Za-z])$')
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
                        self.contains('$(') ||
                        self.matches(r'^((sha256:)?[0-9a-fA-F]{64}|[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=|([MNOQRYZ][DEGTUWjkmz02][A-Za-z0-9]{2}){21}[MNOQRYZ][AQgw]==)$')
                  sourceKmsKeyArn:
                    description: The KMS key that encrypts the zip at rest.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a KMS key (not of an alias), such as
                        arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:kms:[a-z0-9-]+:[0-9]{12}:key/.+)$')
                  sourceRef:
                    description: A Flux source in this namespace.
                    properties:
                      kind:
                        description: The source's kind.
                        enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        - ExternalArtifact
                        type: string
                      name:
                        description: The source's name.
                        maxLength: 253
                        type: string
                        x-kubernetes-validations:
                        - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                          rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      path:
                        description: "A folder to zip, or a zip to take. Default: the whole artifact."
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: "the path must stay inside the artifact: write it like functions/orders, with no leading '/' and no '..'"
                          rule: "!self.matches('^/|(^|/)[.][.](/|$)')"
                    required:
                    - kind
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: "write exactly one of: s3, image, inline, configMap, sourceRef"
                  rule: "(has(self.s3) ? 1 : 0) + (has(self.image) ? 1 : 0) + (has(self.inline) ? 1 : 0) + (has(self.configMap) ? 1 : 0) + (has(self.sourceRef) ? 1 : 0) == 1"
                - message: "s3ObjectStorageMode applies to code.s3 only: remove it"
                  rule: "!has(self.s3ObjectStorageMode) || has(self.s3)"
                - message: "sourceKmsKeyArn encrypts a zip, not an image: remove it"
                  rule: "!has(self.sourceKmsKeyArn) || !has(self.image)"
              compatibleArchitectures:
                description: The instruction sets that it is meant for.
                items:
                  enum:
                  - x86_64
                  - arm64
                  type: string
                maxItems: 2
                type: array
              compatibleRuntimes:
                description: The runtimes that it is meant for.
                items:
                  type: string
                maxItems: 15
                type: array
              deletionPolicy:
                description: "Whether deleting this object deletes its versions. Default: Retain."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of each version. The operator's mark is put after it.
                maxLength: 200
                type: string
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              layerName:
                description: "The layer's name in AWS. Default: metadata.name. It cannot change once a version exists."
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, '-' and '_' (not an ARN)
                  rule: self.matches(r'^([A-Za-z0-9_-]+)$')
              licenseInfo:
                description: An SPDX identifier, a URL, or the licence's text.
                maxLength: 512
                type: string
              permissions:
                description: Other accounts that may use it.
                items:
                  properties:
                    organizationId:
                      description: The organization that the account must belong to.
                      maxLength: 34
                      type: string
                      x-kubernetes-validations:
                      - message: must be an organization id, such as o-a1b2c3d4e5
                        rule: self.matches(r'^(o-[a-z0-9]{10,32})$')
                    principal:
                      description: An account id in quotes, or * for every account.
                      maxLength: 12
                      type: string
                      x-kubernetes-validations:
                      - message: must be an account id of 12 digits in quotes, or '*'
                        rule: self.matches(r'^([0-9]{12}|[*])$')
                  required:
                  - principal
                  type: object
                  x-kubernetes-validations:
                  - message: "organizationId narrows the principal '*': write principal: '*', or remove it"
                    rule: "!has(self.organizationId) || self.principal == '*'"
                maxItems: 64
                type: array
              progressDeadline:
                description: "How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. Default: the operator's --default-progress-deadline."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              region:
                description: "The layer's region. Default: the account's, or the operator's."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              suspend:
                description: Makes no AWS call for this object while true.
                type: boolean
              versionHistoryLimit:
                description: "How many of this object's newest versions to keep, besides the current. Default: all."
                format: int32
                minimum: 1.0
                type: integer
            required:
            - code
            type: object
            x-kubernetes-validations:
            - message: "a layer is a zip with no key of its own: remove code.image and code.sourceKmsKeyArn"
              rule: "!has(self.code.image) && !has(self.code.sourceKmsKeyArn)"
          status:
            description: What AWS last confirmed.
            properties:
              codeSha256:
                description: The digest of the code that AWS has confirmed, as AWS spells it.
                type: string
              conditions:
                description: Ready and its parts; Reconciling or Stalled while there is work or a problem.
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
              inventory:
                description: >-
                  What the operator manages or has set out to change. It records intent, and is
                  never evidence of success.
                properties:
                  changed:
                    description: >-
                      The fields that updates have changed since the last release, if none is
                      published.
                    items:
                      type: string
                    type: array
                  claims:
                    description: What this object manages besides code and configuration, and so may remove.
                    items:
                      properties:
                        id:
                          description: What AWS knows it by, where the path does not say.
                          type: string
                        path:
                          description: What is claimed, spelled as in ignoreChanges.
                          type: string
                      type: object
                    type: array
                  creatingSince:
                    description: When its creation was asked for, until AWS shows it working.
                    format: date-time
                    type: string
                  credentials:
                    description: "The credentials with which it was last reached: `AWSAccount/<name>`, or `operator`."
                    type: string
                  handled:
                    description: The last requests to promote, abort, retry and roll back that were acted on.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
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
                  ignored:
                    description: For each of those that applied to nothing, why.
                    properties:
                      abort:
                        description: lambda-operator.dev/abort
                        type: string
                      promote:
                        description: lambda-operator.dev/promote
                        type: string
                      retry:
                        description: lambda-operator.dev/retry
                        type: string
                      rollback:
                        description: lambda-operator.dev/rollback
                        type: string
                    type: object
                  keptVersions:
                    description: The versions beyond the history limit that AWS has refused to delete.
                    items:
                      properties:
                        message:
                          description: AWS's refusal.
                          type: string
                        version:
                          description: The version's number.
                          type: string
                      type: object
                    type: array
                  location:
                    description: Where it is in AWS.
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
                  mayLackClaims:
                    description: The function may have triggers in other services whose claims were lost.
                    type: boolean
                  outputs:
                    description: The ConfigMap that holds the outputs.
                    type: string
                  paused:
                    description: The function had the tag lambda-operator.dev/paused when it was last read.
                    type: boolean
                  roles:
                    description: The managed roles that this object has made, or is about to make.
                    items:
                      properties:
                        arn:
                          description: The role's ARN.
                          type: string
                        changedAt:
                          description: When it was last written to.
                          format: date-time
                          type: string
                        deleteAfter:
                          description: When it may be deleted, now that its function is gone.
                          format: date-time
                          type: string
                        hasMore:
                          description: It still had rights then that the spec no longer needs.
                          type: boolean
                        networkUntil:
                          description: Until when it keeps the rights with which Lambda deletes network interfaces.
                          format: date-time
                          type: string
                        policies:
                          description: The managed policies that this object has attached to it.
                          items:
                            type: string
                          type: array
                        removed:
                          description: That write was its deletion.
                          type: boolean
                        rights:
                          description: A hash of the rights that it had then.
                          type: string
                        satisfies:
                          description: A hash of what was asked of it, while IAM has last shown it to have all of that.
                          type: string
                        written:
                          description: >-
                            A hash of what that write has left, from when IAM has accepted it until it
                            shows it.
                          type: string
                      type: object
                    type: array
                  rollouts:
                    description: The rollouts that are under way, or were rejected.
                    items:
                      description: The state of one rollout. It is stored data, like the rest of the status.
                      properties:
                        alias:
                          description: The alias.
                          type: string
                        aliasRevision:
                          description: >-
                            The alias's RevisionId as it was last read, with which one write can take the
                            share away.
                          type: string
                        backTo:
                          description: >-
                            The earlier version that the alias goes back to, for a rollback or on the way
                            to a revert.
                          type: string
                        began:
                          description: >-
                            When it reached the first step. An alarm that has rung since then rejects the
                            version.
                          format: date-time
                          type: string
                        envSources:
                          description: A hash of where the spec takes each variable from. It covers no value.
                          type: string
                        rejected:
                          description: Why the version was rejected.
                          type: string
                        rejectedAt:
                          description: >-
                            The generation and code that it was rejected at, by which it is known if it is
                            deleted.
                          type: string
                        rejectedBy:
                          description: What rejected it, as the label cause of lambda_operator_rollbacks_total.
                          type: string
                        retried:
                          description: It began with a retry, so older metrics of the version are not its own.
                          type: boolean
                        rolledBackFor:
                          description: >-
                            A hash of the value of lambda-operator.dev/rollback that this alias has acted
                            on.
                          type: string
                        since:
                          description: When AWS first showed that step's share.
                          format: date-time
                          type: string
                        step:
                          description: >-
                            The step that it is at, from 1. 0 is before the first; beyond the last, it gets
                            all traffic.
                          format: int32
                          type: integer
                        tested:
                          description: The smoke test has passed.
                          type: boolean
                        unwatched:
                          description: The time of this step in which the alarms or metrics could not be read.
                          properties:
                            seconds:
                              description: The length of the spells that are over. The step's pause ends that much later.
                              format: int64
                              type: integer
                            since:
                              description: When the present spell began.
                              format: date-time
                              type: string
                          type: object
                        version:
                          description: The new version.
                          type: string
                      type: object
                    type: array
                  unconfirmed:
                    description: >-
                      Fields that a failed update carried. AWS may show values for them that do not
                      run.
                    items:
                      type: string
                    type: array
                  unowned:
                    description: Its owner tag did not name this object when it was last read.
                    type: boolean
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
              layerVersionArn:
                description: The current version's ARN.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: What still differs from AWS.
                items:
                  type: string
                type: array
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
              region:
                description: The layer's region.
                type: string
              shortDigest:
                description: The first 12 hex digits of that digest.
                type: string
              source:
                description: Where that code came from. Absent when it did not come from this spec.
                properties:
                  artifactDigest:
                    description: The digest of the Flux source's whole artifact.
                    type: string
                  etag:
                    description: The S3 object's ETag.
                    type: string
                  expired:
                    description: The artifact is no longer there. The function still runs it.
                    type: boolean
                  imageDigest:
                    description: The digest that the image URI resolved to, which may be that of an index.
                    type: string
                  revision:
                    description: The revision of the Flux source.
                    type: string
                  uri:
                    description: "The place that the spec named: an S3 or image URI, `inline`, or a kind, name and path."
                    type: string
                  version:
                    description: The S3 object version.
                    type: string
                type: object
              version:
                description: The current version's number.
                type: string
              warnings:
                description: What is worth knowing though it does not make the layer unready.
                items:
                  type: string
                type: array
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
        title: LambdaLayer
        type: object
        x-kubernetes-validations:
        - rule: >-
            has(self.spec.layerName) || (size(self.metadata.name) <= 64 &&
            !self.metadata.name.contains('.'))
          message: "metadata.name is over 64 characters or has a '.', so it cannot be the name in AWS: write spec.layerName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.layerVersionArn)) || (has(self.spec.layerName) ? self.spec.layerName : self.metadata.name) == (has(oldSelf.spec.layerName) ? oldSelf.spec.layerName : oldSelf.metadata.name) || (has(self.spec.layerName) ? self.spec.layerName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "layerName cannot change, as Lambda cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.layerVersionArn)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as Lambda cannot move things: create a second object in the new region, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}
