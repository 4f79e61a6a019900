id: Fcn
_target_: fcn.Fcn
optimised: false
transform: {type: grayscale}
