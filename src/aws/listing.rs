//! Lambda's listings. The SDK's paginators are not used, as each page must wait for its own turn.

use std::collections::BTreeMap;

use super::Session;
use super::error::Fault;
use crate::model::problem::Problem;

/// Some items, and the marker of the next page.
pub type Page<T> = (Vec<T>, Option<String>);

pub struct Listed {
    pub name: String,
    pub revision: String,
}

pub(super) fn page<T>(items: Option<Vec<T>>, next: Option<String>) -> Page<T> {
    (items.unwrap_or_default(), next.filter(|next| !next.is_empty()))
}

pub async fn every_page<T, E, F>(read: impl Fn(Option<String>) -> F) -> Result<Vec<T>, E>
where
    F: Future<Output = Result<Page<T>, E>>,
{
    let (mut all, mut marker) = (Vec::new(), None);
    loop {
        let (items, next) = read(marker.clone()).await?;
        all.extend(items);
        if next.is_none() || next == marker {
            return Ok(all);
        }
        marker = next;
    }
}

impl Session {
    /// Up to 50 functions.
    pub async fn functions(&self, marker: Option<String>) -> Result<Page<Listed>, Problem> {
        let answer = self.lambda().await.list_functions().set_marker(marker).send().await;
        let answer = answer.map_err(|error| Fault::from(error).unread("the list of functions"))?;
        let (functions, next) = page(answer.functions, answer.next_marker);
        let listed = functions.into_iter().filter_map(|function| {
            Some(Listed {
                name: function.function_name?,
                revision: function.revision_id.unwrap_or_default(),
            })
        });
        Ok((listed.collect(), next))
    }

    pub async fn alias_names(&self, name: &str) -> Result<Vec<String>, Problem> {
        let aliases = self.list_aliases(name).await.map_err(|fault| fault.unread("its aliases"))?;
        Ok(aliases.into_iter().filter_map(|alias| alias.name).collect())
    }

    pub(super) async fn list_aliases(
        &self,
        name: &str,
    ) -> Result<Vec<aws_sdk_lambda::types::AliasConfiguration>, Fault> {
        every_page(|marker| async {
            let request = self.lambda().await.list_aliases().function_name(name);
            let answer = request.set_marker(marker).send().await?;
            Ok(page(answer.aliases, answer.next_marker))
        })
        .await
    }

    pub async fn has_versions(&self, name: &str) -> Result<bool, Problem> {
        let request = self.lambda().await.list_versions_by_function().function_name(name);
        let answer = request.max_items(2).send().await;
        let answer = answer.map_err(|error| Fault::from(error).unread("its versions"))?;
        Ok(answer.versions().len() > 1 || answer.next_marker.is_some())
    }

    pub async fn tags(&self, arn: &str) -> Result<BTreeMap<String, String>, Problem> {
        let answer = self.lambda().await.list_tags().resource(arn).send().await;
        let answer =
            answer.map_err(|error| Fault::from(error).unread(&format!("the tags of {arn}")))?;
        Ok(answer.tags.into_iter().flatten().collect())
    }
}
