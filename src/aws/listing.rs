//! The listings that only `import` needs. Each is one call, so that its caller can keep to a quota.

use std::collections::BTreeMap;

use super::Session;
use super::error::Fault;
use crate::model::problem::Problem;

/// Some names, and the marker of the next page.
pub type Page = (Vec<String>, Option<String>);

impl Session {
    pub async fn function_names(&self, marker: Option<String>) -> Result<Page, Problem> {
        let page = self.lambda.list_functions().set_marker(marker).send().await;
        let page = page.map_err(|error| Fault::from(error).unread("the list of functions"))?;
        Ok((
            page.functions
                .into_iter()
                .flatten()
                .filter_map(|function| function.function_name)
                .collect(),
            page.next_marker,
        ))
    }

    pub async fn alias_names(&self, name: &str, marker: Option<String>) -> Result<Page, Problem> {
        let page = self.lambda.list_aliases().function_name(name).set_marker(marker).send().await;
        let page = page.map_err(|error| Fault::from(error).unread("its aliases"))?;
        Ok((
            page.aliases.into_iter().flatten().filter_map(|alias| alias.name).collect(),
            page.next_marker,
        ))
    }

    pub async fn has_versions(&self, name: &str) -> Result<bool, Problem> {
        let page =
            self.lambda.list_versions_by_function().function_name(name).max_items(2).send().await;
        let page = page.map_err(|error| Fault::from(error).unread("its versions"))?;
        Ok(page.versions().len() > 1 || page.next_marker.is_some())
    }

    pub async fn tags(&self, arn: &str) -> Result<BTreeMap<String, String>, Problem> {
        let answer = self.lambda.list_tags().resource(arn).send().await;
        let answer =
            answer.map_err(|error| Fault::from(error).unread(&format!("the tags of {arn}")))?;
        Ok(answer.tags.into_iter().flatten().collect())
    }
}
