//! A URL's settings in normal form.

use crate::api::url::Url;

/// Fills in the default mode, and evens out what means nothing: the order of a list, and the case
/// of a header or a method.
pub fn normal(mut url: Url) -> Url {
    url.invoke_mode.get_or_insert_with(|| "BUFFERED".into());
    let cors = &mut url.cors;
    for header in cors.allow_headers.iter_mut().chain(&mut cors.expose_headers) {
        header.make_ascii_lowercase();
    }
    for method in &mut cors.allow_methods {
        method.make_ascii_uppercase();
    }
    for list in [
        &mut cors.allow_headers,
        &mut cors.expose_headers,
        &mut cors.allow_methods,
        &mut cors.allow_origins,
    ] {
        list.sort();
        list.dedup();
    }
    url
}
