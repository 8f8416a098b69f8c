//! Whom a set of AWS credentials belongs to.

/// On the Lease: the ARN with which the leader calls AWS. `doctor` reads it there.
pub const IDENTITY_ANNOTATION: &str = "lambda-operator.dev/aws-identity";

/// On the Lease in its place: why STS did not say that when the leader last asked.
pub const IDENTITY_ERROR_ANNOTATION: &str = "lambda-operator.dev/aws-identity-error";

/// EKS puts credentials into a Pod only as it is created, so a container that restarts gets none.
pub const RECREATE_THE_PODS: &str = "give the service account a role through Pod Identity or \
    IRSA, and then recreate the Pods with `kubectl rollout restart`, as only a new Pod gets it";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub account_id: String,
    /// Of a user, a role, or a session of a role.
    pub arn: String,
}

impl Identity {
    pub fn from_arn(arn: &str) -> Option<Self> {
        Some(Self { account_id: super::arn::account_id(arn)?.into(), arn: arn.into() })
    }

    /// Returns the names of the role and of the session, if this is a session. Its ARN lacks the
    /// role's path.
    pub fn session(&self) -> Option<(&str, &str)> {
        self.arn.split_once(":assumed-role/")?.1.split_once('/')
    }

    /// Whether both are the same user, or sessions of the same role. The name of a Pod's session
    /// changes each time that its credentials are renewed.
    pub fn is_same_principal(&self, other: &Self) -> bool {
        match self.session().zip(other.session()) {
            Some(((ours, _), (theirs, _))) => self.account_id == other.account_id && ours == theirs,
            None => self == other,
        }
    }

    /// EC2 names the session of an instance's role after the instance.
    pub fn is_of_a_node(&self) -> bool {
        let instance = self.session().and_then(|(_, session)| session.strip_prefix("i-"));
        instance.is_some_and(|id| id.len() >= 8 && id.bytes().all(|c| c.is_ascii_hexdigit()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_told_from_a_pod_by_the_name_of_its_session() {
        let of = |rest: &str| Identity::from_arn(&format!("arn:aws:sts::111122223333:{rest}"));
        assert!(of("assumed-role/nodes/i-0123456789abcdef0").unwrap().is_of_a_node());
        for other in ["assumed-role/operator/eks-prod-lambda-ope-1", "assumed-role/a/i-am", "root"]
        {
            assert!(!of(other).unwrap().is_of_a_node(), "{other}");
        }
        assert_eq!(Identity::from_arn("arn:aws:iam::nobody:role/a"), None);
    }
}
