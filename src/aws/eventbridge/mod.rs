//! The calls to EventBridge.

mod rule;
