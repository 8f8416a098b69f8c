//! Reads a list that AWS returns a page at a time.
//!
//! The SDK's paginators are not used for Lambda, because each page must wait for its own slot from
//! the rate limiter.

/// Some items of a list, and the marker that asks for the next page if there is one.
pub type Page<T> = (Vec<T>, Option<String>);

/// Makes a page from the fields of a response. An empty marker ends the list, like a missing one.
pub fn page<T>(items: Option<Vec<T>>, next: Option<String>) -> Page<T> {
    (items.unwrap_or_default(), next.filter(|next| !next.is_empty()))
}

/// Calls `read` with each marker, and returns the items of all pages. A marker that repeats ends
/// the list, as it would otherwise be followed for ever.
pub async fn every_page<T, E, F>(read: impl Fn(Option<String>) -> F) -> Result<Vec<T>, E>
where
    F: Future<Output = Result<Page<T>, E>>,
{
    let mut all = Vec::new();
    let mut marker = None;
    loop {
        let (items, next) = read(marker.clone()).await?;
        all.extend(items);
        if next.is_none() || next == marker {
            return Ok(all);
        }
        marker = next;
    }
}
