//! Amazon CloudWatch, which has the signals by which a canary is judged.

mod alarm;
mod metric;
mod signals;
