//! A URL's settings in normal form.

use crate::api::url::Url;

/// The order of a list means nothing, and nor does the case of a header or a method.
pub fn normal(mut url: Url) -> Url {
    url.invoke_mode.get_or_insert_with(|| "BUFFERED".into());
    let cors = &mut url.cors;
    for header in cors.allow_headers.iter_mut().chain(&mut cors.expose_headers) {
        header.make_ascii_lowercase();
    }
    cors.allow_methods.iter_mut().for_each(|method| method.make_ascii_uppercase());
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
