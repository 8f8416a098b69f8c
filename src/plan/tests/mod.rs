//! The planner against a small model of Lambda, for any spec, any live state and any failures.

mod arbitrary;
mod properties;
mod world;
