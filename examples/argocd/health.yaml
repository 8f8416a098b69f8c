# Without a health check, Argo CD takes these kinds for healthy as soon as they are applied.
#   kubectl patch configmap argocd-cm --namespace argocd --patch-file health.yaml
data:
  resource.customizations.health.lambda-operator.dev_LambdaFunction: &health |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready = conditions.Ready
    if ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "waiting for lambda-operator to look at this generation" }
    end

    -- The operator goes on trying after these, but they seldom pass until someone acts. While an
    -- object is Progressing, a sync with waves or hooks waits, and takes no commit that would fix it.
    local by_reason = {
      AccessDenied = "Degraded",
      AdoptionPending = "Degraded",
      AlarmRinging = "Degraded",
      DigestMismatch = "Degraded",
      InvalidValue = "Degraded",
      LimitExceeded = "Degraded",
      NotConverging = "Degraded",
      OutOfSync = "Degraded",
      UpdateFailed = "Degraded",
      AwaitingPromotion = "Suspended",
      InsufficientData = "Suspended",
      Suspended = "Suspended",
    }
    local health = by_reason[ready.reason] or "Progressing"
    if conditions.Stalled ~= nil then
      health = "Degraded"
    elseif ready.status == "True" and obj.metadata.deletionTimestamp == nil then
      health = "Healthy"
    end
    return { status = health, message = ready.reason .. ": " .. ready.message }
  resource.customizations.health.lambda-operator.dev_AWSAccount: *health
  resource.customizations.health.lambda-operator.dev_LambdaLayer: *health
  resource.customizations.health.lambda-operator.dev_HTTPAPI: *health
