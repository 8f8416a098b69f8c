//! A SHA-256 digest: 32 bytes, whatever its spelling.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use sha2::{Digest as _, Sha256};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("not a SHA-256 digest: write 64 hex digits, or their base64")]
pub struct NotADigest;

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Returns Lambda's spelling for a zip.
    pub fn base64(&self) -> String {
        STANDARD.encode(self.0)
    }

    /// Returns Lambda's spelling for an image.
    pub fn hex(&self) -> String {
        hex::encode(self.0)
    }

    /// Returns the first `digits` hex digits.
    pub fn short(&self, digits: usize) -> String {
        self.hex().chars().take(digits).collect()
    }

    fn from_hex(text: &[u8]) -> Option<Self> {
        Some(Self(hex::decode(text).ok()?.try_into().ok()?))
    }
}

impl From<Sha256> for Digest {
    fn from(hasher: Sha256) -> Self {
        Self(hasher.finalize().into())
    }
}

impl FromStr for Digest {
    type Err = NotADigest;

    /// Takes hex in either case, `sha256:` hex, base64, and base64 of the hex text.
    fn from_str(text: &str) -> Result<Self, NotADigest> {
        let bare = text.strip_prefix("sha256:").unwrap_or(text);
        if let Some(digest) = Self::from_hex(bare.as_bytes()) {
            return Ok(digest);
        }
        let decoded = STANDARD.decode(text).map_err(|_| NotADigest)?;
        if let Some(digest) = Self::from_hex(&decoded) {
            return Ok(digest);
        }
        decoded.try_into().map(Self).map_err(|_| NotADigest)
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.hex())
    }
}

impl<'de> serde::Deserialize<'de> for Digest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Prints both spellings, so that a reader can match it with `sha256sum` and with AWS.
impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.hex(), self.base64())
    }
}

/// The whole digest, as it stands for the code in the fingerprint of an action.
impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sha256:{}", self.hex())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_empty_input_has_its_well_known_digest() {
        let empty = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=";
        assert_eq!(Digest::of("").base64(), empty);
        assert_eq!(Digest::of("").short(8), "e3b0c442");
    }

    #[test]
    fn other_hashes_are_no_digests() {
        let md5 = "d41d8cd98f00b204e9800998ecf8427e";
        for text in ["", "sha256:", md5, &"g".repeat(64), &"a".repeat(63)] {
            assert!(text.parse::<Digest>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn every_spelling_is_the_same_digest(bytes: [u8; 32]) {
            let digest = Digest(bytes);
            let upper = digest.hex().to_uppercase();
            for spelling in [
                digest.base64(),
                digest.hex(),
                format!("sha256:{}", digest.hex()),
                STANDARD.encode(digest.hex()),
                STANDARD.encode(&upper),
                upper,
            ] {
                prop_assert_eq!(spelling.parse::<Digest>().ok(), Some(digest));
            }
        }
    }
}
