apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsaccounts.lambda-operator.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: lambda-operator.dev
  names:
    kind: AWSAccount
    plural: awsaccounts
    singular: awsaccount
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.accountId
      name: Account
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: An AWS account that namespaces are granted the use of.
        properties:
          spec:
            description: How to reach an AWS account, and who may do what in it.
            properties:
              eventsQueueArn:
                description: >-
                  An SQS queue with EventBridge's notices of changes in this account, so that
                  they are seen within seconds. It is read with the account's role.
                maxLength: 160
                type: string
                x-kubernetes-validations:
                - message: >-
                    must be the ARN of a standard SQS queue (not FIFO), such as
                    arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events
                  rule: >-
                    self.matches(r'^(arn:aws[a-z-]*:sqs:[a-z0-9-]{1,32}:[0-9]{12}:[A-Za-z0-9_-]{1,80})$')
              externalId:
                description: The external id that the role's trust policy asks for.
                maxLength: 1224
                type: string
                x-kubernetes-validations:
                - message: "must be at least two letters, digits or _ + = , . @ : / -"
                  rule: self.matches(r'^([A-Za-z0-9_+=,.@:/-]{2,})$')
              grants:
                description: >-
                  Who may do what. One grant must allow all that an object asks for; with no
                  grants, nothing is allowed.
                items:
                  description: >-
                    Each list holds patterns in which `*` stands for any text. An empty list allows
                    nothing.
                  properties:
                    executionRoles:
                      description: The roles that their functions may run as, by ARN.
                      items:
                        maxLength: 700
                        type: string
                        x-kubernetes-validations:
                        - message: >-
                            must be a role's whole ARN, in which * stands for any text, such as
                            arn:aws:iam::111122223333:role/shop-*
                          rule: self.matches(r'^([*]|arn:[!-~]+)$')
                      maxItems: 32
                      type: array
                    functionNames:
                      description: The names that their functions may have in AWS.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as shop-*
                          rule: self.matches(r'^([*A-Za-z0-9_-]+)$')
                      maxItems: 64
                      type: array
                    httpApis:
                      description: Lets them have HTTPAPIs and routes.
                      properties:
                        domains:
                          description: Where their HTTPAPIs may be mapped, as host/key, such as api.example.com/shop*.
                          items:
                            type: string
                          maxItems: 32
                          type: array
                        ids:
                          description: The ids of other people's APIs that their functions may add routes to.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as a1b2c3d4e5
                              rule: self.matches(r'^([*a-z0-9]+)$')
                          maxItems: 32
                          type: array
                        names:
                          description: >-
                            The names that their HTTPAPIs may have in AWS. Their functions may add any
                            route to those.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as shop-*
                              rule: self.matches(r'^([* A-Za-z0-9._-]+)$')
                          maxItems: 32
                          type: array
                        routeKeys:
                          description: The routes that they may add to those, such as "* /shop/*".
                          items:
                            type: string
                          maxItems: 64
                          type: array
                      type: object
                    layerNames:
                      description: The names that their layers may have in AWS.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as shop-*
                          rule: self.matches(r'^([*A-Za-z0-9_-]+)$')
                      maxItems: 64
                      type: array
                    logGroupNames:
                      description: >-
                        The log groups that their functions may manage, or log to through a managed
                        role, besides /aws/lambda/ and their own name; and those that their HTTPAPIs may log
                        to.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as /shop/*
                          rule: self.matches(r'^([*A-Za-z0-9._/#-]+)$')
                      maxItems: 32
                      type: array
                    managedRoles:
                      description: Lets their functions have a managedRole, and says what that may have.
                      properties:
                        actions:
                          description: The actions that their statements may allow.
                          items:
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be a service and an action, in which * stands for any text, such as
                                ses:Send*
                              rule: self.matches(r'^([*]|[A-Za-z0-9-]+:[A-Za-z0-9*?]+)$')
                          maxItems: 64
                          type: array
                        managedPolicyArns:
                          description: The managed policies that they may attach.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:iam::111122223333:policy/shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 32
                          type: array
                        permissionsBoundary:
                          description: The permissions boundary that each of those roles gets.
                          maxLength: 700
                          type: string
                          x-kubernetes-validations:
                          - message: >-
                              must be the ARN of a managed policy, such as
                              arn:aws:iam::111122223333:policy/lambda-operator-boundary
                            rule: >-
                              self.matches(r'^(arn:aws[a-z-]*:iam::(aws|[0-9]{12}):policy/[A-Za-z0-9_+=,.@/-]+)$')
                        resources:
                          description: >-
                            The ARNs that their rights may name, whether derived or written. A wildcard in
                            a right must be covered whole.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:sqs:*:111122223333:shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 64
                          type: array
                      required:
                      - permissionsBoundary
                      type: object
                    namespaces:
                      description: The namespaces that this grant is for.
                      items:
                        maxLength: 140
                        type: string
                        x-kubernetes-validations:
                        - message: must be a name in which * stands for any text, such as team-*
                          rule: self.matches(r'^([*a-z0-9-]+)$')
                      maxItems: 64
                      type: array
                    triggers:
                      description: >-
                        Lets their functions have schedules, and says what else may trigger them. {}
                        allows schedules alone.
                      properties:
                        buckets:
                          description: The buckets whose notifications they may get, by name.
                          items:
                            maxLength: 140
                            type: string
                            x-kubernetes-validations:
                            - message: must be a name in which * stands for any text, such as shop-*
                              rule: self.matches(r'^([*A-Za-z0-9._-]+)$')
                          maxItems: 32
                          type: array
                        eventBuses:
                          description: The buses whose events they may take.
                          items:
                            properties:
                              name:
                                description: The bus's name, such as default.
                                maxLength: 140
                                type: string
                                x-kubernetes-validations:
                                - message: must be a name in which * stands for any text, such as shop-*
                                  rule: self.matches(r'^([*A-Za-z0-9/._-]+)$')
                              sources:
                                description: >-
                                  The sources that a pattern may ask for. Unless one of them is a lone *, a
                                  pattern must list its sources.
                                items:
                                  type: string
                                maxItems: 32
                                type: array
                            required:
                            - name
                            - sources
                            type: object
                          maxItems: 16
                          type: array
                        topics:
                          description: The topics that they may subscribe to, by ARN.
                          items:
                            maxLength: 400
                            type: string
                            x-kubernetes-validations:
                            - message: >-
                                must be an ARN in which * stands for any text, such as
                                arn:aws:sns:*:111122223333:shop-*
                              rule: self.matches(r'^([*]|arn:[ -~]+)$')
                          maxItems: 32
                          type: array
                      type: object
                  type: object
                maxItems: 128
                type: array
              region:
                description: "The region of objects that name none. Default: the operator's."
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a region, such as eu-west-1
                  rule: self.matches(r'^([a-z]{2,4}(-[a-z]+)+-[0-9]+)$')
              roleArn:
                description: "The role that the operator assumes. Default: its own credentials."
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role
                  rule: >-
                    self.contains('$(') ||
                    self.matches(r'^(arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+)$')
            type: object
            x-kubernetes-validations:
            - message: "externalId is for assuming a role: add roleArn, or remove it"
              rule: "!has(self.externalId) || has(self.roleArn)"
          status:
            description: What AWS last confirmed.
            properties:
              accountId:
                description: The account that the credentials lead to.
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
              lastHandledReconcileAt:
                description: >-
                  The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted
                  on.
                type: string
              observedGeneration:
                description: The generation that this status describes; -1 before the first check.
                format: int64
                type: integer
              progressingSince:
                description: When the time began that counts towards the progress deadline, if there is one.
                format: date-time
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
        title: Account
        type: object
    served: true
    storage: true
    subresources:
      status: {}
