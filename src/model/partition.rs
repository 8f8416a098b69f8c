//! A *partition* is a group of regions with accounts and ARNs of its own, such as GovCloud.

/// Each partition, with how the names of its regions start. The commercial one has all others.
pub const ALL: [(&str, &str); 8] = [
    ("aws-cn", "cn-"),
    ("aws-us-gov", "us-gov-"),
    ("aws-eusc", "eusc-"),
    ("aws-iso", "us-iso-"),
    ("aws-iso-b", "us-isob-"),
    ("aws-iso-e", "eu-isoe-"),
    ("aws-iso-f", "us-isof-"),
    ("aws", ""),
];

pub fn of(region: &str) -> &'static str {
    ALL.iter().find(|(_, start)| region.starts_with(start)).map_or("aws", |(name, _)| name)
}
