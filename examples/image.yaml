# A container image by tag. The tag is looked up every minute, and what it points to is deployed by
# digest; from an index, as buildx makes, the arm64 image is taken.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: thumbnails
spec:
  role: arn:aws:iam::111122223333:role/thumbnails
  architectures: [arm64]
  code:
    image: {uri: "111122223333.dkr.ecr.eu-west-1.amazonaws.com/thumbnails:main"}
  imageConfig:
    command: [app.resize]
  ephemeralStorage: {size: 2048}
  interval: 1m
