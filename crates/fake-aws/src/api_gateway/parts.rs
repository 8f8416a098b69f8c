//! The calls that are alike for an API's stages, authorizers, integrations and routes.

use axum::response::Response;
use serde_json::{Value, json};

use super::{Api, Views, conflict, find, not_found, page, stages};
use crate::{
    wire::{Request, Result, json_reply, no_content, text},
    world::{World, derived_hex},
};

/// A kind of part.
pub trait Part {
    /// As the errors spell it.
    const NOUN: &str;
    /// The member that has its id.
    const ID: &str;
    /// How many of them an API can have.
    const LIMIT: usize;

    fn all(api: &mut Api) -> &mut Views;

    /// What a new one has before the request is applied, its id aside unless the caller chooses it.
    fn initial(context: &Context) -> Result<Value>;

    /// Applies the request of a create or an update, and checks the result.
    fn change(view: &mut Value, context: &Context) -> Result<()>;

    /// Refuses to delete one that is in use.
    fn check_unused(id: &str, context: &Context) -> Result<()>;
}

pub struct Context<'a> {
    pub world: &'a World,
    pub request: &'a Request,
    /// As it was before the request.
    pub api: &'a Api,
}

impl<'a> Context<'a> {
    /// The API must have been found.
    fn new(world: &'a World, request: &'a Request) -> Self {
        let api = &world.regions[&request.scope].api_gateway.apis[&request.resource];
        Self { world, request, api }
    }
}

pub fn create<P: Part>(world: &mut World, request: &Request) -> Result<Response> {
    if P::all(find(world, request, &request.resource)?).len() >= P::LIMIT {
        return Err(conflict(format!(
            "Maximum number of {0}s for this API has been reached. Please contact AWS if you need \
             additional {0}s.",
            P::NOUN
        )));
    }
    let context = Context::new(world, request);
    let mut view = P::initial(&context)?;
    if view[P::ID].is_null() {
        view[P::ID] = json!(derived_hex(&format!("{} {}", request.resource, context.api.made), 7));
    }
    P::change(&mut view, &context)?;
    let api = find(world, request, &request.resource)?;
    api.made += 1;
    Ok(json_reply(201, save::<P>(api, view)))
}

pub fn get<P: Part>(world: &mut World, request: &Request) -> Result<Response> {
    Ok(json_reply(200, find_part::<P>(world, request)?))
}

pub fn list<P: Part>(world: &mut World, request: &Request) -> Result<Response> {
    let all = P::all(find(world, request, &request.resource)?).clone();
    page(world, request, all)
}

pub fn update<P: Part>(world: &mut World, request: &Request) -> Result<Response> {
    let mut view = find_part::<P>(world, request)?.clone();
    P::change(&mut view, &Context::new(world, request))?;
    Ok(json_reply(200, save::<P>(find(world, request, &request.resource)?, view)))
}

pub fn delete<P: Part>(world: &mut World, request: &Request) -> Result<Response> {
    let id = &request.labels[1];
    find_part::<P>(world, request)?;
    P::check_unused(id, &Context::new(world, request))?;
    let api = find(world, request, &request.resource)?;
    P::all(api).remove(id);
    stages::deploy(api);
    Ok(no_content())
}

pub fn find_part<'a, P: Part>(world: &'a mut World, request: &Request) -> Result<&'a mut Value> {
    let id = &request.labels[1];
    let view = P::all(find(world, request, &request.resource)?).get_mut(id);
    view.ok_or_else(|| not_found(format!("Invalid {} identifier specified {id}", P::NOUN)))
}

/// Whether a part other than `view` has the same value of a member.
pub fn is_taken<P: Part>(all: &Views, view: &Value, member: &str) -> bool {
    all.values().any(|other| other[P::ID] != view[P::ID] && other[member] == view[member])
}

fn save<P: Part>(api: &mut Api, view: Value) -> &Value {
    let id = text(&view[P::ID]).to_owned();
    P::all(api).insert(id.clone(), view);
    stages::deploy(api);
    &P::all(api)[&id]
}
