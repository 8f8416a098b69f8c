apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httpapis.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    categories:
    - lambda
    kind: HTTPAPI
    plural: httpapis
    singular: httpapi
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.url
      name: URL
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
        description: An HTTP API of API Gateway, to which the functions of its namespace add routes.
        properties:
          spec:
            description: What the API should be. A setting that is left out has AWS's default.
            properties:
              accessLogSettings:
                description: A line of log for each request.
                properties:
                  destinationArn:
                    description: A log group that exists.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: >-
                        must be the ARN of a log group, such as
                        arn:aws:logs:eu-west-1:111122223333:log-group:/aws/vendedlogs/shop
                      rule: >-
                        self.contains('$(') ||
                        self.matches(r'^(arn:aws[a-z-]*:logs:[a-z0-9-]+:[0-9]{12}:log-group:[A-Za-z0-9._/#-]+(:[*])?)$')
                  format:
                    description: "The line, made of $context variables. Default: JSON with the time, caller, route, status and latency."
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be one line that has $context.requestId
                      rule: self.contains('$context.requestId') && !self.contains('\n')
                required:
                - destinationArn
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
                  Takes the API from the owner that its lambda-operator.dev/owner tag names,
                  written exactly as in the tag.
                maxLength: 256
                minLength: 1
                type: string
              adoptionPolicy:
                description: >-
                  What to do about an API of this name that has no owner. Never (the default)
                  leaves it, IfMatching takes it once nothing of it would change, IfUnowned takes and
                  overwrites it.
                enum:
                - Never
                - IfMatching
                - IfUnowned
                type: string
              apiMappings:
                description: The custom domains at which the API answers.
                items:
                  properties:
                    apiMappingKey:
                      description: "The path under which the API answers, such as v1. Default: the root."
                      maxLength: 300
                      type: string
                      x-kubernetes-validations:
                      - message: must be a path with no '/' at either end, such as v1 or shop/v1
                        rule: >-
                          self.contains('$(') ||
                          self.matches(r'^(([A-Za-z0-9$_.+!*()-]+(/[A-Za-z0-9$_.+!*()-]+)*)?)$')
                    domainName:
                      description: A regional custom domain that API Gateway has in this account.
                      maxLength: 255
                      type: string
                      x-kubernetes-validations:
                      - message: must be a host's name in lower case, such as api.shop.example
                        rule: self.contains('$(') || self.matches(r'^(([*][.])?[a-z0-9.-]+)$')
                  required:
                  - domainName
                  type: object
                maxItems: 16
                type: array
              apiName:
                description: "The API's name in AWS. Default: metadata.name. It cannot change once the API exists."
                maxLength: 128
                type: string
                x-kubernetes-validations:
                - message: must be a name of letters, digits, spaces, '.', '-' and '_'
                  rule: self.matches(r'^([A-Za-z0-9_.-]([A-Za-z0-9_. -]*[A-Za-z0-9_.-])?)$')
              authorizers:
                description: >-
                  JWT authorizers, which routes name. Those that this object never declared are
                  left alone.
                items:
                  properties:
                    identitySource:
                      description: "Where a request has its token, as a list of one. Default: $request.header.Authorization."
                      items:
                        type: string
                      maxItems: 1
                      type: array
                    jwtConfiguration:
                      description: Which tokens are good.
                      properties:
                        audience:
                          description: The token's aud or client_id must be one of these.
                          items:
                            type: string
                          maxItems: 50
                          minItems: 1
                          type: array
                        issuer:
                          description: The URL of the OpenID Connect provider, which API Gateway fetches its keys from.
                          maxLength: 2048
                          type: string
                          x-kubernetes-validations:
                          - message: must be a URL that starts with https://
                            rule: self.contains('$(') || self.matches(r'^(https://[!-~]+)$')
                      required:
                      - audience
                      - issuer
                      type: object
                    name:
                      description: The authorizer's name, in AWS and in routes.
                      maxLength: 128
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_'
                        rule: self.matches(r'^([A-Za-z0-9_-]+)$')
                  required:
                  - jwtConfiguration
                  - name
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              corsConfiguration:
                description: Cross-origin requests. With it, the API answers preflight requests itself.
                properties:
                  allowCredentials:
                    description: Allow cookies and other credentials.
                    type: boolean
                  allowHeaders:
                    description: Headers that requests may have.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  allowMethods:
                    description: Methods that requests may have, or *.
                    items:
                      type: string
                    maxItems: 8
                    type: array
                  allowOrigins:
                    description: Origins that may call, or *.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  exposeHeaders:
                    description: Headers of the response that scripts may read.
                    items:
                      type: string
                    maxItems: 100
                    type: array
                  maxAge:
                    description: The seconds for which browsers may keep the answer to a preflight request.
                    format: int32
                    maximum: 86400.0
                    minimum: -1.0
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: "allowCredentials cannot go with the origin *: name the origins"
                  rule: "!has(self.allowCredentials) || !self.allowCredentials || !has(self.allowOrigins) || !('*' in self.allowOrigins)"
              defaultRouteSettings:
                description: Throttling and metrics, for each route.
                properties:
                  detailedMetricsEnabled:
                    description: Sends CloudWatch the metrics of each route.
                    type: boolean
                  throttlingBurstLimit:
                    description: "The most requests at once. 0 refuses all. Default: 5000."
                    format: int32
                    minimum: 0.0
                    type: integer
                  throttlingRateLimit:
                    description: "The most requests a second. 0 refuses all. Default: 10000."
                    format: double
                    minimum: 0.0
                    type: number
                type: object
              deletionPolicy:
                description: "Whether deleting this object deletes the API. Default: the operator's --default-deletion-policy."
                enum:
                - Delete
                - Retain
                type: string
              description:
                description: A description of the API.
                maxLength: 1024
                type: string
              disableExecuteApiEndpoint:
                description: Turns status.url off, so that callers come through apiMappings alone.
                type: boolean
              ignoreChanges:
                description: >-
                  Fields that are set at creation and then left to someone else, such as
                  defaultRouteSettings or tags[team].
                items:
                  maxLength: 300
                  type: string
                  x-kubernetes-validations:
                  - message: >-
                      must be a setting of the API, such as defaultRouteSettings, or an entry such as
                      tags[team]
                    rule: >-
                      self.matches(r'^(description|corsConfiguration|disableExecuteApiEndpoint|accessLogSettings|defaultRouteSettings|(authorizers|apiMappings|tags)(\[[^]]+\])?)$')
                maxItems: 64
                type: array
              interval:
                description: "The time between full checks. Default: the operator's --resync-interval."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              managementPolicy:
                description: Manage (the default), or Observe to report differences and write nothing.
                enum:
                - Manage
                - Observe
                type: string
              outputs:
                description: Values for other objects.
                properties:
                  configMapName:
                    description: >-
                      A ConfigMap to create and keep, with a function's ARN, version and URLs, or an
                      API's id and URL.
                    maxLength: 253
                    type: string
                    x-kubernetes-validations:
                    - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                      rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                required:
                - configMapName
                type: object
              progressDeadline:
                description: "How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. Default: the operator's --default-progress-deadline."
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be a duration above zero in h, m and s, of up to 5 digits each, such as
                    30s or 1h30m
                  rule: self.matches(r'^(([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*)$')
              references:
                description: Values from other objects in this namespace, as in a LambdaFunction.
                items:
                  properties:
                    default:
                      description: >-
                        A text or a list to use while the kind, the object or the field is absent.
                        Without one, it is waited for.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: What follows `refs.` in `$(refs.NAME)`.
                      maxLength: 63
                      type: string
                      x-kubernetes-validations:
                      - message: must be a name of letters, digits, '-' and '_', such as QUEUE
                        rule: self.matches(r'^([A-Za-z_][A-Za-z0-9_-]*)$')
                    objectRef:
                      description: The field that holds the value.
                      properties:
                        apiVersion:
                          description: The object's API version.
                          maxLength: 320
                          type: string
                          x-kubernetes-validations:
                          - message: must be an API version, such as v1 or sqs.services.k8s.aws/v1alpha1
                            rule: self.matches(r'^(([a-z0-9.-]+/)?[a-z0-9]+)$')
                        fieldPath:
                          description: >-
                            The way to the field, such as status.ackResourceMetadata.arn, status.subnets[0]
                            or data[queue.arn].
                          maxLength: 512
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be a path such as status.atProvider.arn, status.subnets[0] or
                              data[queue.arn]
                            rule: self.matches(r'^([^\].\[]+([.][^\].\[]+|\[[^]]+\])*)$')
                        kind:
                          description: >-
                            The object's kind. One that is cluster-scoped must be in the operator's
                            --cluster-references.
                          maxLength: 63
                          type: string
                          x-kubernetes-validations:
                          - message: must be a kind, such as Queue
                            rule: self.matches(r'^([A-Z][A-Za-z0-9]*)$')
                        name:
                          description: The object's name, in this namespace unless its kind is cluster-scoped.
                          maxLength: 253
                          type: string
                          x-kubernetes-validations:
                          - message: "must be the name of an object: lower-case letters, digits, '-' and '.'"
                            rule: self.matches(r'^([a-z0-9]([a-z0-9.-]*[a-z0-9])?)$')
                      required:
                      - apiVersion
                      - fieldPath
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: "a reference cannot read a Secret, as its value may show in status: use env with secretKeyRef"
                        rule: self.kind != 'Secret' || self.apiVersion != 'v1'
                  required:
                  - name
                  - objectRef
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              region:
                description: "The API's region. Default: the account's, or the operator's. It cannot change once the API exists."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              suspend:
                description: Makes no AWS call for this object while true. Deleting the API waits, too.
                type: boolean
              tags:
                additionalProperties:
                  maxLength: 256
                  type: string
                  x-kubernetes-validations:
                  - message: "must be made of letters, digits, spaces or _ . : / = + - @"
                    rule: self.contains('$(') || self.matches(r'^([\pL\pZ\pN_.:/=+@-]*)$')
                description: Tags. Those that this object never declared are left alone.
                maxProperties: 49
                type: object
                x-kubernetes-validations:
                - message: "each tag key must be 1 to 128 letters, digits, spaces or _ . : / = + - @"
                  rule: self.all(key, size(key) <= 128 && key.matches(r'^[\pL\pZ\pN_.:/=+@-]+$'))
                - message: "keys that start with aws: or lambda-operator.dev/ are reserved: choose another"
                  rule: self.all(key, !key.matches('^((?i)aws:|lambda-operator[.]dev/)'))
            type: object
          status:
            description: What AWS last confirmed.
            properties:
              apiId:
                description: The API's id.
                type: string
              authorizerIds:
                additionalProperties:
                  type: string
                description: The id of each declared authorizer that exists, by its name.
                type: object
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
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              pendingChanges:
                description: The fields that still differ from AWS, spelled as in ignoreChanges.
                items:
                  type: string
                type: array
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
                type: string
              region:
                description: The API's region.
                type: string
              url:
                description: The address at which it answers.
                type: string
              warnings:
                description: What is worth knowing though it does not make the API unready.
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
        title: HttpApi
        type: object
        x-kubernetes-validations:
        - rule: has(self.spec.apiName) || size(self.metadata.name) <= 128
          message: "metadata.name is over 128 characters, so it cannot be the name in AWS: write spec.apiName"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.apiId)) || (has(self.spec.apiName) ? self.spec.apiName : self.metadata.name) == (has(oldSelf.spec.apiName) ? oldSelf.spec.apiName : oldSelf.metadata.name) || (has(self.spec.apiName) ? self.spec.apiName : self.metadata.name) == oldSelf.status.inventory.location.name"
          message: "apiName cannot change, as the operator cannot rename: create a second object with the new name, then delete this one"
        - rule: "!(has(oldSelf.status) && has(oldSelf.status.inventory) && has(oldSelf.status.inventory.location) && has(oldSelf.status.apiId)) || !has(self.spec.region) || self.spec.region == oldSelf.status.inventory.location.region || (has(oldSelf.spec.region) && self.spec.region == oldSelf.spec.region)"
          message: "region cannot change, as the operator cannot move things: create a second object in the new region, then delete this one"
    served: true
    storage: true
    subresources:
      status: {}
