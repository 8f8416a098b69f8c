//! What a test sees of functions and does to them, as another user at the console would.
//!
//! Nothing here is logged as a call or meets a fault. A change is validated like any other, and
//! panics if it is refused. It first ends the function's work in progress, then settles at once.

use tokio::time::Instant;

use serde_json::{Value, json};

use super::{
    Lambda, Slow, Unreadable, concurrency, functions,
    lifecycle::{Function, Reason, Status},
    names,
};
use crate::{
    FakeAws, base64_of,
    wire::{Handler, Request, text},
    world::uuid,
};

impl FakeAws {
    pub fn function_arn(&self, name: &str) -> String {
        self.scope.arn("lambda", &format!("function:{name}"))
    }

    pub fn function_names(&self) -> Vec<String> {
        self.with_lambda(|lambda| lambda.functions.keys().cloned().collect())
    }

    /// The reply to GetFunction, even while `invisible_after_create` hides it from callers.
    pub fn function(&self, name: &str) -> Option<Value> {
        let quirks = self.world().quirks.clone();
        self.with_lambda(|lambda| Some(lambda.functions.get(name)?.describe(&quirks)))
    }

    /// The settings and code digest that callers run, spelt as in FunctionConfiguration.
    pub fn running(&self, name: &str) -> Option<Value> {
        self.with_lambda(|lambda| {
            Some(lambda.functions.get(name)?.running.as_ref()?.configuration())
        })
    }

    /// Whether callers of any function, anywhere, were ever served code with this `CodeSha256`.
    pub fn has_run(&self, digest: &str) -> bool {
        let world = self.world();
        let mut regions = world.regions.values();
        regions.any(|region| region.lambda.has_run.contains(digest))
    }

    /// None also for an image, and for a huge object.
    /// After a colon, `name` may have the number of a version.
    pub fn running_zip(&self, name: &str) -> Option<Vec<u8>> {
        self.with_lambda(|lambda| {
            let running = match name.split_once(':') {
                Some((name, version)) => {
                    &lambda.functions.get(name)?.attached.version_at(version)?.deployment
                }
                None => lambda.functions.get(name)?.running.as_ref()?,
            };
            Some(running.code.zip()?.bytes()?.to_vec())
        })
    }

    /// Keeps the function, which need not exist yet, in `Pending`, `InProgress` or `Deleting`.
    pub fn hold(&self, name: &str) {
        self.with_lambda(|lambda| lambda.held.insert(name.to_owned()));
    }

    pub fn release(&self, name: &str) {
        self.with_lambda(|lambda| lambda.held.remove(name));
    }

    /// Keeps one kind of a function's attachments from settling. The function need not exist yet.
    pub fn hold_part(&self, name: &str, part: Slow) {
        self.with_lambda(|lambda| lambda.held_parts.insert((name.to_owned(), part)));
    }

    pub fn release_part(&self, name: &str, part: Slow) {
        self.with_lambda(|lambda| lambda.held_parts.remove(&(name.to_owned(), part)));
    }

    /// From now on, code with this `CodeSha256` fails in SnapStart versions, in provisioned
    /// concurrency and when it is invoked.
    pub fn fail_to_start(&self, digest: &str) {
        self.with_lambda(|lambda| lambda.cannot_start.insert(digest.to_owned()));
    }

    /// Takes the body of a CreateFunction request.
    pub fn create_function(&self, body: Value) {
        let name = names::bare(text(&body["FunctionName"]));
        self.act(&name, functions::create, body);
    }

    /// Takes the body of an UpdateFunctionConfiguration request.
    pub fn update_configuration(&self, name: &str, body: Value) {
        self.act(name, functions::update_configuration, body);
    }

    /// Takes the body of an UpdateFunctionCode request.
    pub fn update_code(&self, name: &str, body: Value) {
        self.act(name, functions::update_code, body);
    }

    pub fn upload_zip(&self, name: &str, zip: &[u8]) {
        self.update_code(name, json!({"ZipFile": base64_of(zip)}));
    }

    /// An upload that Lambda accepts and then fails.
    pub fn fail_upload(&self, name: &str, zip: &[u8]) {
        let request = Request::new(self.scope.clone(), json!({"ZipFile": base64_of(zip)}));
        self.carry_out(name, functions::update_code, Request { is_doomed: true, ..request });
    }

    pub fn set_concurrency(&self, name: &str, reserved: Option<u32>) {
        let body = json!({"ReservedConcurrentExecutions": reserved});
        match reserved {
            Some(_) => self.act(name, concurrency::put, body),
            None => self.act(name, concurrency::delete, Value::Null),
        }
    }

    /// Unchecked, so that it can also set the `aws:` tags that AWS's own services do.
    pub fn tag(&self, name: &str, key: &str, value: &str) {
        self.retag(name, |f| f.tags.insert(key.to_owned(), value.to_owned()));
    }

    pub fn untag(&self, name: &str, key: &str) {
        self.retag(name, |function| function.tags.remove(key));
    }

    pub fn delete_function(&self, name: &str) {
        self.with_lambda(|lambda| lambda.functions.remove(name).expect("no such function"));
        // Its URLs linger from now, not from the next call.
        self.world().settle();
    }

    /// Keeps a version and its function from being deleted, as Lambda@Edge does.
    pub fn replicate(&self, name: &str, version: u64) {
        self.with_function(name, |function| {
            assert!(function.attached.has(&version.to_string()), "no such version");
            function.attached.replicated.insert(version.to_string());
        });
    }

    /// Undoes `replicate`.
    pub fn release_replicas(&self, name: &str, version: u64) {
        self.with_function(name, |f| f.attached.replicated.remove(&version.to_string()));
    }

    /// Sets `State`, such as `Failed` or `Inactive`, until an update succeeds.
    pub fn force_state(&self, name: &str, state: &str, code: &str, reason: &str) {
        self.with_function(name, |function| {
            assert!(function.finish(), "{name} is being deleted");
            function.state = Status::new(state, Some(Reason::new(code, reason)));
        });
    }

    pub fn make_unreadable(&self, name: &str, part: Unreadable, code: &str, message: &str) {
        let reason = Reason::new(code, message);
        self.with_function(name, |function| function.unreadable.insert(part, reason));
    }

    pub fn make_readable(&self, name: &str, part: Unreadable) {
        self.with_function(name, |function| function.unreadable.remove(&part));
    }

    fn act(&self, name: &str, handler: Handler, body: Value) {
        self.carry_out(name, handler, Request::new(self.scope.clone(), body));
    }

    fn carry_out(&self, name: &str, handler: Handler, mut request: Request) {
        request.labels = vec![name.to_owned()];
        let mut world = self.world();
        world.region(&self.scope).lambda.finish_now(name);
        if let Err(error) = handler(&mut world, &request) {
            panic!("Lambda refused a change to {name}: {error:?}");
        }
        world.region(&self.scope).lambda.finish_now(name);
    }

    fn retag<T>(&self, name: &str, change: impl FnOnce(&mut Function) -> T) {
        let new_revision = self.world().quirks.tags_change_revision;
        self.with_function(name, |function| {
            change(function);
            if new_revision {
                function.revision = uuid();
            }
        });
    }

    pub(super) fn with_function<T>(
        &self,
        name: &str,
        action: impl FnOnce(&mut Function) -> T,
    ) -> T {
        self.with_lambda(|lambda| action(lambda.functions.get_mut(name).expect("no such function")))
    }

    pub(super) fn with_lambda<T>(&self, action: impl FnOnce(&mut Lambda) -> T) -> T {
        action(&mut self.world().region(&self.scope).lambda)
    }
}

impl Lambda {
    /// Ends the work in progress on the function with this name, or the mapping with this UUID.
    pub fn finish_now(&mut self, resource: &str) {
        if let Some(function) = self.functions.get_mut(resource) {
            function.visible_from = Instant::now();
            if !function.finish() {
                self.functions.remove(resource);
            }
        }
        self.mappings.retain_mut(|mapping| mapping.uuid() != resource || mapping.finish());
    }
}
