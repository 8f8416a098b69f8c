//! The calls to API Gateway, for HTTP APIs.

mod api;
mod attachment;
mod route;
mod routes;
