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

    local health = "Progressing"
    if conditions.Stalled ~= nil then
      health = "Degraded"
    elseif ready.reason == "Suspended" then
      health = "Suspended"
    elseif ready.status == "True" and obj.metadata.deletionTimestamp == nil then
      health = "Healthy"
    end
    return { status = health, message = ready.reason .. ": " .. ready.message }
  resource.customizations.health.lambda-operator.dev_AWSAccount: *health
  resource.customizations.health.lambda-operator.dev_LambdaLayer: *health
