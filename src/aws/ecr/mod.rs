//! The calls to ECR, which stores the container images of functions.

mod image;
