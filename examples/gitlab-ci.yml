# GitLab CI: each merge request gets one comment, and the default branch builds the history and the charts.
# Copy this to .gitlab-ci.yml. Under Settings → CI/CD → Variables, add KERNELWATCH_TOKEN, masked: an access token
# with the Developer role and the scopes `api` and `write_repository`.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

default:
  image:
    name: ghcr.io/OWNER/kernelwatch:1
    entrypoint: [""]

merge-request:
  rules:
    - if: $CI_MERGE_REQUEST_IID
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    # Status 1 means a wrong kernel. The report says so too, and then fails the job.
    - kernelwatch compare --base "$base" --forecast h100 --sanitise --json results.json || test $? = 1
    - kernelwatch report results.json --history "$CI_REPOSITORY_URL" --comment --fail-on-alert

default-branch:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - kernelwatch run --counters --json results.json || test $? = 1
    - kernelwatch report results.json --history "$CI_REPOSITORY_URL" --store
