# A CloudFormation template for the queue of notices in one account and region, with its policy and
# its rules. docs/notices.md says how to apply it.
AWSTemplateFormatVersion: "2010-09-09"
Description: The queue from which lambda-operator takes notices of changes in AWS

Parameters:
  QueueName:
    Type: String
    Default: lambda-operator-events
    AllowedPattern: lambda-operator[A-Za-z0-9_-]{0,65}
    ConstraintDescription: must start with lambda-operator, as the operator's IAM policy expects
  Buckets:
    Type: CommaDelimitedList
    Default: ""
    Description: The buckets that hold the zips. With none, uploads give no notice

Conditions:
  HasBuckets:
    Fn::Not: [{Fn::Equals: [{Fn::Join: ["", {Ref: Buckets}]}, ""]}]

Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: {Ref: QueueName}
      # The notices outlast a short outage of the operator.
      MessageRetentionPeriod: 3600
      SqsManagedSseEnabled: true

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [{Ref: Queue}]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: OnlyTheseRulesSend
            Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: {Fn::GetAtt: [Queue, Arn]}
            Condition:
              ArnEquals:
                aws:SourceArn:
                  - Fn::GetAtt: [LambdaCalls, Arn]
                  - Fn::GetAtt: [PushedImages, Arn]
                  - Fn::GetAtt: [AlarmChanges, Arn]
                  - Fn::If: [HasBuckets, {Fn::GetAtt: [UploadedZips, Arn]}, {Ref: AWS::NoValue}]

  # It needs a CloudTrail trail that logs the region's write management events.
  LambdaCalls:
    Type: AWS::Events::Rule
    Properties:
      Description: Writes to Lambda, for lambda-operator
      EventPattern:
        source: [aws.lambda]
        detail-type: [AWS API Call via CloudTrail]
        detail:
          errorCode: [{exists: false}]
          # A trail that logs data events would send every invocation too.
          eventName: [{anything-but: {prefix: Invoke}}]
      Targets: [{Id: queue, Arn: {Fn::GetAtt: [Queue, Arn]}}]

  # Each bucket must have its notifications to EventBridge turned on.
  UploadedZips:
    Type: AWS::Events::Rule
    Condition: HasBuckets
    Properties:
      Description: New objects, for lambda-operator
      EventPattern:
        source: [aws.s3]
        detail-type: [Object Created]
        detail:
          bucket:
            name: {Ref: Buckets}
      Targets: [{Id: queue, Arn: {Fn::GetAtt: [Queue, Arn]}}]

  PushedImages:
    Type: AWS::Events::Rule
    Properties:
      Description: Pushed images, for lambda-operator
      EventPattern:
        source: [aws.ecr]
        detail-type: [ECR Image Action]
        detail:
          action-type: [PUSH]
          result: [SUCCESS]
      Targets: [{Id: queue, Arn: {Fn::GetAtt: [Queue, Arn]}}]

  AlarmChanges:
    Type: AWS::Events::Rule
    Properties:
      Description: Changes of alarms, for lambda-operator
      EventPattern:
        source: [aws.cloudwatch]
        detail-type: [CloudWatch Alarm State Change]
      Targets: [{Id: queue, Arn: {Fn::GetAtt: [Queue, Arn]}}]

Outputs:
  QueueArn:
    Description: The value for the chart's eventsQueue, or for eventsQueueArn in an AWSAccount
    Value: {Fn::GetAtt: [Queue, Arn]}
