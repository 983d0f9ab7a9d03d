# The observations and conventions of the CheXpert labeler (Irvin et al., 2019), in phrases of
# our own. The fourteenth, No Finding, follows from these; `labelcurve chexpert` adds it.
extends: english

labels:
  # The mediastinum and the heart count as enlarged when named and not called normal.
  enlarged_cardiomediastinum:
    ignores: [removal]
    phrases:
      - mediastinum|cardiomediastinum
      - mediastinal|cardiomediastinal silhouette*|contour*|configuration|widening|width
      - mediastin*|cardiomediastin* ... enlarg*|widen*|prominent
    doubtful:
      - mediastin*|cardiomediastin* ... stable|unchanged|similar
      - stable|unchanged appear*? of? the? *? mediastinum|cardiomediastin*
      - stable|unchanged *? *? mediastinal contour*|silhouette*
    normal:
      - mediastin*|cardiomediastin* ... normal|unremarkable|wnl
      - mediastin*|cardiomediastin* *? *? , *? *? ,? ... normal|unremarkable
      - mediastin*|cardiomediastin* *? is|are clear
      - mediastin*|cardiomediastin* *? , *? , *? , ... are *? *? normal|unremarkable
      - normal|unremarkable ... mediastinum|mediastinal|cardiomediastin*

  cardiomegaly:
    ignores: [removal]
    phrases:
      - cardiomegal*|heart
      - cardiac|cardiopericardial silhouette*|size|contour*|shadow|enlargement
      - heart|cardiac ... enlarg*
      - enlarg* of? the? heart|cardiac
    doubtful:
      - heart ... stable|unchanged|similar|borderline
      - cardiac silhouette*|size|contour*|and ... stable|unchanged|similar|borderline
      - stable|unchanged|borderline heart|cardiac
    normal:
      - heart|cardiac ... normal|unremarkable|wnl
      - heart|cardiac *? *? *? *? *? ... normal
      - heart|cardiac *? *? , *? *? ,? *? ,? ... normal|unremarkable
      - normal|unremarkable *? *? *? *? *? heart|cardiac
    exclude:
      - heart failure|border*|valve*|disease|surgery
      - over|behind|overlying|overlies the heart

  lung_lesion:
    phrases:
      - nodule*|mass|masses|neoplasm*|tumor*|carcinoma*
      - nodular densit*|opacit*
      - cavitary|lung|pulmonary lesion*
      - lump|lumps
    exclude:
      - calcified *? nodul* densit*|opacit*?
      - mass effect

  lung_opacity:
    ignores: [removal]
    phrases:
      - opaci*|infiltrat*|scar|scars|scarring|reticulation*
      - airspace disease*|process
      - air space disease*|process
      - interstitial *? marking*|pattern|disease|change*
      - lung|bronchovascular marking*
      - increased densit*
    exclude:
      - pleural scar*

  edema:
    ignores: [removal]
    phrases:
      - edema|oedema|chf
      - heart failure
      - pulmonary|vascular|venous congestion
      - vascular prominence|indistinctness
    exclude:
      - tissue|subcutaneous edema|oedema

  consolidation:
    ignores: [removal]
    phrases: [consolidat*, nonconsolidat*]

  pneumonia:
    ignores: [removal]
    phrases:
      - pneumonia|pneumonias|bronchopneumonia|pna|infection*|infectious

  atelectasis: {extends: rules}

  pneumothorax: {extends: rules}

  pleural_effusion: {extends: rules}

  pleural_other:
    ignores: [removal]
    phrases:
      - pleural|pleuroparenchymal *? thickening|scar*|plaque*
      - fibrosis|fibrothorax
    exclude:
      - cystic fibrosis

  fracture:
    ignores: [removal]
    phrases: [fractur*|fx]

  support_devices:
    phrases:
      - catheter*|tube|tubes|tubing|drain|drains|device*|port|picc|ett|ngt|cvc
      - pacemaker*|pacer*|defibrillator*|aicd|icd|stimulator*|tracheostomy|valve|valves|pump
      - line|lines|stent|stents|hardware|plate|plates
      - port-a-cath
      - swan-ganz
    exclude:
      - kerley|septal|pleural|fracture|skin b? line|lines

uncertainty:
  before:
    - no new
