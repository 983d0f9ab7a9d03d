# Ten findings of chest radiograph reports, built for high recall.
# Most ignore removal cues: in "pneumothorax after line removal" it is the line that has gone.
extends: english

labels:
  atelectasis:
    organs: [lungs, pleura]
    not_in: [vessels, head, neck, breast, liver, kidneys, adrenals, abdomen, gut, pelvis, skin]
    ignores: [removal]
    phrases:
      - atelect*|atalect*|atelact*|microatelecta*|atx|atel|atelec|atelx
      - collapse|collapsed
    exclude:
      - vertebra*|body|endplate|compression|tracheal|airway|wedge *? collapse*
      - vertebra* *? *? *? collapse*
      - collapse* *? *? *? *? *? vertebra*
      - stomach|bowel|colon|esophagus|oesophagus|trachea|implant|balloon|cuff *? *? collapse*
      - collapse* of? the? *? stomach|bowel|colon|esophagus|oesophagus|trachea|implant|balloon|cuff

  consolidation_pneumonia:
    ignores: [removal]
    phrases:
      - consolid*|consol|pneumonia|pneumonias|pneumonic|bronchopneumonia|pneumonitis|pna
    exclude:
      - consolidat* of? the? *? *? fracture*|callus

  # Includes an enlarged heart.
  enlarged_cardiomediastinum:
    ignores: [removal]
    phrases:
      - cardiomegal*|cmg
      - mild|mod|moderate|severe|marked|stable cm
      - heart|cardiac|cardiomediastin*|mediastinum *? , which is|appears|remains *? enlarged|widened
      - heart|cardiac|cardiomediastin*|cardiopericardial ... enlarg*|widen*|prominent|borderline
      - heart|cardiac *? is|appears|remains|has|:? *? large|big|dilated|increased
      - mediastinum|mediastinal ... enlarg*|widen*|wide|prominent|prominence|broad*
      - enlarg*|widen*|prominen* of? the? *? heart|cardiac|cardiomediastin*|cardiopericardial
      - enlarg*|widen*|wide|prominen*|broad* of? the? *? *? mediastinum|mediastinal
      - large|borderline|increased|big|enl heart|cardiac|cardiothoracic
      - cardiothoracic|ctr ratio? is|:? *? increased|enlarged|elevated|raised
      - cardiothoracic|ctr ... 0.51*|0.52*|0.53*|0.54*|0.55*|0.56*|0.57*|0.58*|0.59*|0.6*|0.7*|0.8*
      - cardiothoracic|ctr ... 51|52|53|54|55|56|57|58|59|6*|7*|8* %|percent
      - heart|cardiac ... above|exceeds|beyond|than *? *? *? *? normal
    normal:
      - heart|cardiac|cardiomediastin*|mediastinum|mediastinal ... normal|unremarkable|wnl|nl
      - normal|unremarkable|nl sized|size? heart|cardiac|cardiomediastin*|mediastinum|mediastinal
      - non enlarged heart|cardiac|cardiomediastin*
      - heart|cardiac|cardiomediastin*|mediastinum ... non enlarged
      - nonenlarged heart|cardiac|cardiomediastin*
      - heart|cardiac|cardiomediastin*|mediastinum ... nonenlarged
    exclude:
      - enlarg*|prominen* *? *? mediastinal lymph*|node*|fat|adenopathy
      - mediastinal ... lymph*|node*|nodal|adenopathy ... enlarg*|prominen*
      - heart|cardiac|mediastin* ... hilum|hila|artery|arteries|aorta|thyroid is|are *? enlarg*|prominent
      - heart|cardiac|mediastin* ... enlarg*|prominent *? hilum|hila|arter*|aorta|thyroid|interstitial
      - heart failure|border ... enlarg*|prominent|widen*|borderline
      - enlarg*|prominen* *? effusion* *? heart|cardiac|mediastin*

  fracture:
    organs: [bones]
    not_in: [hardware]
    ignores: [removal]
    phrases:
      - fractur*|fx|fxs|fxd
      - cortical break|breach|disruption|discontinuity
      - flail chest|segment*
      - cracked *? *? *? rib|ribs|clavicle
      - broken *? *? *? rib|ribs|clavicle
      - rib|ribs|clavicle is|are broken
    exclude:
      - fractur* of|in? the? *? *? sternotomy|sternal|pacemaker|pacer wire*|lead|leads|suture*
      - fractur* of|in? the? wire*|lead|leads|catheter|screw*|rod
      - wire*|lead|leads|suture*|catheter|screw*|rod is|are|appears? fractur*

  # Includes granulomas.
  lung_lesion:
    organs: [lungs, pleura]
    not_in: [head, neck, breast, liver, kidneys, adrenals, abdomen, gut, pelvis, skin]
    phrases:
      - nodule*|micronodul*|fibronodular|mass|masses|masslike|spn|cavitary|cavitat*|cavity|cavities
      - granuloma|granulomas|granulomata
      - granulomatous calcification*|change*
      - lung|pulmonary|coin|spiculated|nodular|lobe lesion*|metasta*|mets|tumor*|tumour*|neoplasm*
      - lung|bronchogenic carcinoma|cancer|malignancy
      - nodular opacit*
      - metastases|metastasis|mets|deposits|tumor*|tumour* *? *? in|throughout|to|of *? *? lung|lungs
      - lung|lungs *? *? with? *? metastases|deposits
      - lung|lungs *? *? with? metastatic deposits
      - cannonball*|hamartoma*|tuberculoma*|aspergilloma*|mycetoma*
      - lesion* in|within|at the *? *? *? lung|lobe|apex|base|lingula|midlung|zone
    exclude:
      - mass effect|index
      - body mass
      - breast|thyroid|neck|abdominal|renal|adrenal|hepatic|liver|muscle|bone|wall mass*|nodule*
      - axillary|skin|cutaneous|subcutaneous|supraclavicular|pelvic|splenic mass*|nodule*
      - mass*|nodule* in|of|within|on the *? *? breast|thyroid|neck|abdomen|kidney|liver|axilla|skin
      - chest|thoracic|pleural|abdominal|peritoneal|oral|glenoid|pneumonectomy|medullary cavit*

  lung_opacity:
    organs: [lungs, pleura]
    not_in: [vessels, head, neck, breast, liver, kidneys, adrenals, abdomen, gut, pelvis, skin]
    ignores: [removal]
    phrases:
      - opaci*|opac|infil|infiltrat*|scar|scars|scarring|scarred|fibrosis|fibrotic|ggo|ggos|ild|haziness
      - airspace|alveolar|interstitial|parenchymal lung|pulmonary? disease*|dz|process|pattern
      - air space disease*|dz|process
      - interstitial *? marking*|prominence|change*|thickening|abnormalit*
      - prominen* of? the? *? interstitium
      - nodular|calcific|calcified|mass|vague|hazy|patchy|streaky|linear|bandlike|focal *? densit*
      - airspace|interstitial|parenchymal|lung|pulmonary|basilar|bibasilar|retrocardiac densit*
      - densit* in|within|at the *? *? *? *? lung|lungs|lobe|lobes|base|bases|lingula|midlung
      - dense *? *? *? *? nodule*
      - ground glass
      - white out
      - whiteout
      - tree in bud
      - crazy paving
      - miliary pattern|shadow*|disease
      - groundglass|reticulation*|reticulonodular|honeycomb*
      - airspace|patchy|hazy|lobe shadowing
    exclude:
      - cystic fibrosis
      - well|contrast opacif*
      - pleural scar*|fibrosis

  pleural_effusion:
    organs: [pleura]
    not_in: [pericardium, joints, head]
    ignores: [removal]
    phrases:
      - effusion*|eff|effs|effn|empyema*|hydrothora*|chylothora*|htx|hydroptx
      - pleural effusion*
      - hemothora*|haemothora*|hydropneumothora*|hemopneumothora*|haemopneumothora*
      - pleural|subpulmonic|subpulmonary fluid|collection*
      - fluid *? *? in|within the|either|both *? hemithora*
      - pleural and|or|/ *? pericardial effusion*|fluid
      - fluid *? *? *? *? in|within the|either|both *? pleural
    exclude:
      - pericardial|joint|shoulder|glenohumeral|knee|elbow|hip effusion*|eff
      - effusion* in|of|at|within the *? pericard*|joint|shoulder|glenohumeral

  pneumothorax:
    ignores: [removal]
    phrases:
      - pneumothora*|ptx|ptxs|pntx|pnx|hydropneumothora*|hemopneumothora*|haemopneumothora*|hydroptx
      - pleural air|gas
      - left|right|l|r|apical|tension|small|tiny|no pneumo
      - air|gas is|are? not? seen|present|noted? in|within the|either *? pleural
      - air|gas and|or|/ fluid in|within the|either *? pleural
    exclude:
      - left|right|l|r|apical|tension|small|tiny|no pneumo mediastin*|periton*|pericard*

  pleural_other:
    ignores: [removal]
    phrases:
      - pleural|pleuroparenchymal|fissural thickening|plaque*|scar*|calcification*|fibrosis|rind
      - pleural * thickening|plaque*|calcification*
      - pleural parenchymal scar*
      - pleural effusion*|fluid or|and|versus|vs|/ /? or? thickening|scar*
      - thicken*|calcifi* of|in|along? the? *? *? pleura|fissure
      - pleura is|are|appears|:? *? thickened|calcified
      - "pleura: *? *? *? thickening|plaque*"
      - apical|biapical pleural? cap|caps|capping
      - fibrothorax

  support_devices:
    # A device that is only planned.
    unless:
      - consider|considered|recommend*|advis*|plan|plans|planned|planning|scheduled|await*|pending
      - candidate|candidacy|workup|declined|refused|deferred|warrant*|tomorrow
      - may|might|will|would|could|should *? need|require|benefit|undergo|receive|get
      - will|should|may|could|to be placed|inserted|implanted
      - before|pre *? *? *? implantation|insertion|placement
      - prior to *? *? *? implantation|insertion|placement
      - preoperative|preop|referred|listed|evaluation|assessment *? *? for|before
      - need for
      - will|would|may|might|could *? be *? needed|required|necessary|helpful|useful|indicated
      - suggest* *? insert*|plac*
      - due|going|about|booked to|for have|get|receive|undergo|a
      - next week|month
    phrases:
      - catheter|catheters|cath|tube|tubes|tubing|drain|drains|pigtail*|cannula*|stent|stents
      - pacemaker*|pacer*|defibrillator*|aicd|icd|ppm|lvad|iabp|ecmo|impella|mitraclip*|tavr|tavi
      - device*|generator*|stimulator*|neurostimulator*|electrode*|lead|leads|port|ports
      - picc|piccs|ett|ngt|ogt|njt|dht|cvc|cvl|tlc|portacath*|mediport*|powerport*|infusaport*
      - tracheostomy|trach|dobhoff|dobbhoff|pleurx|hickman|permcath|permacath|cordis|intubated
      - central|venous|jugular|subclavian|femoral|arterial|dialysis|hd|support|umbilical line|lines
      - ij|rij|lij|sc|pic|cv|cvp|pa|left|right|sided line|lines
      - line|lines *? tip|ends|end|terminat*|placement
      - introducer*|sheath|sheaths
      - line|lines and|or|/ tube|tubes|drains|devices
      - port-a-cath
      - swan
      - ct in place|situ
      - ng|og|nj|ij|rij|lij
      - tip|tips ... svc|cava|caval|cavoatrial|atrium|ventricle|stomach|carina|duodenum|superior
      - pacing|epicardial wire*
      - balloon pump
      - loop recorder
      - prosthetic|artificial|mechanical|bioprosthetic *? *? valve*
      - valve|valvular prosthes*|replacement*
      - vp|ventriculoperitoneal shunt
    exclude:
      - lead|leads to
      - tube current|voltage|potential|angle
      - chest|thoracostomy? tube|catheter|drain tract|tracts|track
      - lead|leads us|me|one
      - bronchus|airway|trachea|which|that|this|it lead|leads
      - bronchial|fallopian|ray tube|tubes
      - lead apron|shield*|marker*|poisoning
      - icd <number>|code*
      - port ap|chest|cxr
      - ij|rij|lij vein|veins
      - nerve sheath
