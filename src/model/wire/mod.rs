//! A *wire* is a trigger that another service keeps: a schedule, an event rule, a subscription, an
//! entry of a bucket's notifications, or a route. Its *source* is the bus, topic, bucket or API.
//!
//! Wires are attachments. Each but a schedule needs a *statement* in the function's policy, and a
//! schedule needs a role. A wire belongs to its function, and so to whoever owns that.
//!
//! - [`kind`] lists the kinds, and [`id`] says how each is known in AWS.
//! - [`value`] has a wire's settings in normal form.
//! - [`mark`] has the names and signs by which the operator knows its own.
//! - [`statement`] and [`role`] say what lets a wire invoke the function.
//! - [`grant`] says whether a grant allows a wire.
//! - [`expression`] checks schedule expressions.

pub mod expression;
pub mod grant;
pub mod id;
pub mod kind;
pub mod mark;
pub mod role;
pub mod statement;
pub mod value;
