rule_files: [rules.yaml]
tests:
  - name: refusals
    interval: 1m
    input_series:
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXdisruption-guard-evictions", request_origin="validate", accepted="false", error_code="429", resource_namespace="stuck"}
        values: 0+12x60
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXdisruption-guard-pods", request_origin="validate", accepted="false", error_code="429", resource_namespace="slow"}
        values: 0+12x10 120+0x50
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXanother", request_origin="validate", accepted="false", error_code="429", resource_namespace="other"}
        values: 0+12x60
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 20m, exp_samples: []}
      - expr: count by (alertname, resource_namespace) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: [{labels: '{alertname="DisruptionGuardRefusalsLast", resource_namespace="stuck"}', value: 1}]
  - name: the first count of each kind fires, and then ends
    interval: 1m
    input_series:
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXdisruption-guard-fail-open", accepted="true", resource_namespace="shop"}
        values: _x20 1+0x20 2+0x20
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXdisruption-guard-fail-open", accepted="true", resource_namespace="calico-system"}
        values: 0+1x60
      - series: kubewarden_policy_evaluations_total{policy_name="PREFIXdisruption-guard-manifests", request_origin="audit", accepted="false", error_code="500"}
        values: _x20 1+0x40
      - series: apiserver_admission_webhook_rejection_count{name="PREFIXdisruption-guard-pods.kubewarden.admission", error_type="calling_webhook_error"}
        values: _x20 1+0x40
      - series: apiserver_admission_webhook_rejection_count{name="PREFIXdisruption-guard-pods.kubewarden.admission", error_type="no_error"}
        values: 0+1x60
      - series: apiserver_admission_webhook_fail_open_count{name="PREFIXdisruption-guard-evictions.kubewarden.admission"}
        values: _x20 1+0x40
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 15m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 23m
        exp_samples:
          - {labels: '{alertname="DisruptionGuardOverridden"}', value: 1}
          - {labels: '{alertname="DisruptionGuardLookupsFail"}', value: 1}
          - {labels: '{alertname="DisruptionGuardWebhookFails"}', value: 2}
      - {expr: count(ALERTS), eval_time: 38m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 44m
        exp_samples: [{labels: '{alertname="DisruptionGuardOverridden"}', value: 1}]
  - name: open files
    interval: 1m
    input_series:
      - series: container_sockets{namespace="kubewarden", pod="policy-server-disruption-guard-7d9f8-abcde", container="server"}
        values: 600+10x40
      - series: container_ulimits_soft{namespace="kubewarden", pod="policy-server-disruption-guard-7d9f8-abcde", container="server", ulimit="max_open_files"}
        values: 1024+0x40
      - series: container_sockets{namespace="kubewarden", pod="policy-server-default-7d9f8-abcde", container="server"}
        values: 1000+0x40
      - series: container_ulimits_soft{namespace="kubewarden", pod="policy-server-default-7d9f8-abcde", container="server", ulimit="max_open_files"}
        values: 1024+0x40
    promql_expr_test:
      - {expr: count(ALERTS), eval_time: 10m, exp_samples: []}
      - expr: count by (alertname, pod) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: [{labels: '{alertname="DisruptionGuardOpenFilesHigh", pod="policy-server-disruption-guard-7d9f8-abcde"}', value: 1}]
